package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.write.HistoryEntry;
import io.deltalayout.spark.ops.copy.CopiedPartition;
import io.deltalayout.table.StatsReader;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.util.JsonUtils;
import scala.Option;

/** A copy's entry in the target's history. It names the source, its version and the partitions. */
final class CopyOperation extends HistoryEntry {
  private final Statement statement;

  /** What the statement that ran the copy has to say in the entry. */
  record Statement(
      String name,
      Map<String, Object> parameters,
      Option<String> userMetadata,
      Predicate<String> showsMetric) {
    static Statement like(DeltaOperations.Operation deltas) {
      return new Statement(
          deltas.name(),
          Scala.javaMap(deltas.parameters()),
          deltas.userMetadata(),
          deltas.operationMetrics()::contains);
    }
  }

  CopyOperation(
      Statement statement, CopyJob job, List<CopiedPartition> partitions, List<LiveFile> removed) {
    super(statement.name());
    this.statement = statement;
    parameters.putAll(statement.parameters());
    parameters.put("source", job.sourceName());
    parameters.put("sourceVersion", job.source().version());
    List<String> ids = partitions.stream().flatMap(partition -> partition.id().stream()).toList();
    parameters.put("partitions", JsonUtils.mapper().valueToTree(ids).toString());

    metrics.put("numFiles", sum(partitions, CopiedPartition::files));
    metrics.put("numOutputBytes", sum(partitions, CopiedPartition::bytes));
    metrics.put("numOutputRows", sum(partitions, CopiedPartition::rows));
    metrics.put("numRemovedFiles", sum(partitions, CopiedPartition::removedFiles));
    metrics.put("numRemovedBytes", sum(partitions, CopiedPartition::removedBytes));
    // Delta's name for the rows that a write carries over from the files that it removes.
    metrics.put("numCopiedRows", "0");
    metrics.put("numAddedChangeFiles", "0");
    if (removed.stream().allMatch(file -> StatsReader.rows(file.file()).isPresent())) {
      metrics.put(
          "numDeletedRows",
          sum(
              removed,
              file -> StatsReader.rows(file.file()).orElseThrow() - file.file().deletedRows()));
    }
    metrics.keySet().removeIf(statement.showsMetric().negate());
  }

  private static <T> String sum(List<T> items, ToLongFunction<T> amount) {
    return Long.toString(items.stream().mapToLong(amount).sum());
  }

  @Override
  public Option<String> userMetadata() {
    return statement.userMetadata();
  }

  @Override
  public boolean changesData() {
    return true;
  }

  @Override
  public boolean checkAddFileWithDeletionVectorStatsAreNotTightBounds() {
    return true;
  }

  @Override
  public boolean canChangePartitionColumns() {
    return false;
  }
}
