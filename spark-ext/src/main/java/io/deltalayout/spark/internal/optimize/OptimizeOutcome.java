package io.deltalayout.spark.internal.optimize;

import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.table.DataFile;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;

/**
 * What a run, or one of its commits, changed.
 *
 * @param yieldedGroups how many groups were given up because another writer changed their files
 */
public record OptimizeOutcome(List<Rewrite> rewrites, int commits, int yieldedGroups) {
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
    return removed().stream().mapToLong(DataFile::bytes).sum();
  }

  public long addedBytes() {
    return added().stream().mapToLong(DataFile::bytes).sum();
  }

  /** How many of the removed files went this way. */
  public long filesBy(Rewrite.Method method) {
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
}
