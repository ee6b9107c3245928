package io.deltalayout.spark.ops.copy;

import io.deltalayout.spark.delta.LiveFile;
import io.deltalayout.spark.delta.Scala;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.util.JsonUtils;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Option;
import scala.collection.immutable.Map;

/** A copy's entry in the target's history. */
final class CopyOperation extends DeltaOperations.Operation {
  private final java.util.Map<String, Object> parameters;
  private final java.util.Map<String, String> metrics;
  private final Option<String> userMetadata;

  /** What the statement itself has to say in the entry. */
  record Statement(
      String name, java.util.Map<String, Object> parameters, Option<String> userMetadata) {}

  CopyOperation(
      Statement statement,
      CopyJob job,
      List<CopiedPartition> partitions,
      List<AddFile> added,
      List<LiveFile> removed) {
    super(statement.name());
    this.userMetadata = statement.userMetadata();
    this.parameters = new LinkedHashMap<>(statement.parameters());
    parameters.put("source", job.sourceName());
    parameters.put("sourceVersion", job.source().version());
    parameters.put(
        "partitions",
        JsonUtils.mapper()
            .valueToTree(partitions.stream().flatMap(partition -> partition.id().stream()).toList())
            .toString());
    this.metrics =
        java.util.Map.of(
            "numFiles", Integer.toString(added.size()),
            "numOutputBytes", sum(added, AddFile::size),
            "numOutputRows", sum(partitions, CopiedPartition::rows),
            "numRemovedFiles", Integer.toString(removed.size()),
            "numRemovedBytes", sum(removed, file -> file.file().bytes()));
  }

  private static <T> String sum(List<T> items, ToLongFunction<T> amount) {
    return Long.toString(items.stream().mapToLong(amount).sum());
  }

  @Override
  public Map<String, Object> parameters() {
    return Scala.map(parameters);
  }

  @Override
  public Map<String, String> transformMetrics(Map<String, SQLMetric> unused) {
    return Scala.map(metrics);
  }

  @Override
  public Option<String> userMetadata() {
    return userMetadata;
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
  public Option<Object> isInPlaceFileMetadataUpdate() {
    return Option.apply(false);
  }

  @Override
  public boolean canChangePartitionColumns() {
    return false;
  }
}
