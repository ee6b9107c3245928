package io.deltalayout.spark.internal.optimize;

import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.DataFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;

/**
 * What a run, or one of its commits, changed.
 *
 * @param yieldedGroups how many groups were given up because another writer changed their files
 */
public record OptimizeOutcome(
    List<Committer.Replacement> rewrites, int commits, int yieldedGroups) {
  static final OptimizeOutcome NOTHING = new OptimizeOutcome(List.of(), 0, 0);

  public OptimizeOutcome {
    rewrites = List.copyOf(rewrites);
  }

  OptimizeOutcome plus(OptimizeOutcome next) {
    return new OptimizeOutcome(
        Stream.concat(rewrites.stream(), next.rewrites.stream()).toList(),
        commits + next.commits,
        yieldedGroups + next.yieldedGroups);
  }

  public List<DataFile> removed() {
    return rewrites.stream().flatMap(r -> r.removed().stream()).map(LiveFile::file).toList();
  }

  public List<DataFile> added() {
    return rewrites.stream().flatMap(r -> r.added().stream()).map(LiveFile::file).toList();
  }

  public long removedBytes() {
    return DataFile.bytes(removed());
  }

  public long addedBytes() {
    return DataFile.bytes(added());
  }

  /** How many of the removed files went this way. */
  public long filesBy(WriteMethod method) {
    return rewrites.stream()
        .filter(r -> r.method() == method)
        .mapToLong(r -> r.removed().size())
        .sum();
  }

  List<DeletionVectorDescriptor> removedDeletionVectors() {
    return rewrites.stream()
        .flatMap(rewrite -> rewrite.removed().stream())
        .map(file -> file.action().deletionVector())
        .filter(Objects::nonNull)
        .toList();
  }

  /** Those of Delta's OPTIMIZE in the table's history, and a count for each way of rewriting. */
  Map<String, Long> metrics() {
    Map<String, Long> metrics = new HashMap<>();
    long[] sizes = added().stream().mapToLong(DataFile::bytes).sorted().toArray();
    List<String> quartiles = List.of("min", "p25", "p50", "p75", "max");
    for (int i = 0; i < quartiles.size(); i++) {
      int at = Math.min(sizes.length * i / 4, sizes.length - 1);
      metrics.put(quartiles.get(i) + "FileSize", at < 0 ? 0 : sizes[at]);
    }
    metrics.put("numAddedFiles", (long) sizes.length);
    metrics.put("numRemovedFiles", (long) removed().size());
    metrics.put("numAddedBytes", addedBytes());
    metrics.put("numRemovedBytes", removedBytes());
    metrics.put("numDeletionVectorsRemoved", (long) removedDeletionVectors().size());
    metrics.put("numFilesStitched", filesBy(WriteMethod.STITCH));
    metrics.put("numFilesReordered", filesBy(WriteMethod.REORDER));
    metrics.put("numFilesRewritten", filesBy(WriteMethod.DELTA_WRITER));
    return metrics;
  }
}
