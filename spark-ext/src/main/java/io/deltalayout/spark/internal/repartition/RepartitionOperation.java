package io.deltalayout.spark.internal.repartition;

import io.deltalayout.plan.repartition.PartitionChange;
import io.deltalayout.spark.internal.write.HistoryEntry;

/** A change of partitioning's entry in the table's history. */
final class RepartitionOperation extends HistoryEntry {

  RepartitionOperation(Change change, FilePlan plan, int addedFiles) {
    super(PartitionChange.OPERATION);
    parameters.put("from", String.join(", ", change.before().partitioning().sqlItems()));
    parameters.put("to", String.join(", ", change.after().partitioning().sqlItems()));
    metrics.put("numReusedFiles", Integer.toString(plan.reused().size()));
    metrics.put("numRewrittenFiles", Integer.toString(plan.rewrittenFiles().size()));
    metrics.put("numAddedFiles", Integer.toString(addedFiles));
  }

  /** A reused file's statistics are as tight as they were. */
  @Override
  public boolean checkAddFileWithDeletionVectorStatsAreNotTightBounds() {
    return false;
  }

  @Override
  public boolean canChangePartitionColumns() {
    return true;
  }
}
