package io.deltalayout.spark.ops.repartition;

import io.deltalayout.repartition.PartitionChange;
import io.deltalayout.spark.delta.Scala;
import java.util.Map;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Option;

/** A change of partitioning's entry in the table's history. */
final class RepartitionOperation extends DeltaOperations.Operation {
  private final Map<String, Object> parameters;
  private final Map<String, String> metrics;

  RepartitionOperation(Change change, FilePlan plan, int addedFiles) {
    super(PartitionChange.OPERATION);
    this.parameters =
        Map.of(
            "from", String.join(", ", change.before().partitioning().sqlItems()),
            "to", String.join(", ", change.after().partitioning().sqlItems()));
    this.metrics =
        Map.of(
            "numReusedFiles", Integer.toString(plan.reused().size()),
            "numRewrittenFiles", Integer.toString(plan.rewrittenFiles().size()),
            "numAddedFiles", Integer.toString(addedFiles));
  }

  @Override
  public scala.collection.immutable.Map<String, Object> parameters() {
    return Scala.map(parameters);
  }

  @Override
  public scala.collection.immutable.Map<String, String> transformMetrics(
      scala.collection.immutable.Map<String, SQLMetric> unused) {
    return Scala.map(metrics);
  }

  /** A reused file's statistics are as tight as they were. */
  @Override
  public boolean checkAddFileWithDeletionVectorStatsAreNotTightBounds() {
    return false;
  }

  @Override
  public Option<Object> isInPlaceFileMetadataUpdate() {
    return Option.apply(false);
  }

  @Override
  public boolean canChangePartitionColumns() {
    return true;
  }
}
