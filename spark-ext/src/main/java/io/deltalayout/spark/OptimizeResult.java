package io.deltalayout.spark;

import io.deltalayout.spark.internal.optimize.OptimizeOutcome;
import io.deltalayout.storage.WriteMethod;

/**
 * What a run of OPTIMIZE changed. Each removed file was stitched, reordered or rewritten.
 *
 * @param filesStitched had their row groups appended unread
 * @param filesReordered were moved a column at a time, with no shuffle
 * @param filesRewritten went through Spark and Delta's writer
 * @param groupsYielded were given up because another writer changed their files meanwhile
 */
public record OptimizeResult(
    int commits,
    long filesAdded,
    long bytesAdded,
    long bytesRemoved,
    long filesStitched,
    long filesReordered,
    long filesRewritten,
    int groupsYielded) {

  static OptimizeResult of(OptimizeOutcome outcome) {
    return new OptimizeResult(
        outcome.commits(),
        outcome.added().size(),
        outcome.addedBytes(),
        outcome.removedBytes(),
        outcome.filesBy(WriteMethod.STITCH),
        outcome.filesBy(WriteMethod.REORDER),
        outcome.filesBy(WriteMethod.DELTA_WRITER),
        outcome.yieldedGroups());
  }

  public long filesRemoved() {
    return filesStitched + filesReordered + filesRewritten;
  }
}
