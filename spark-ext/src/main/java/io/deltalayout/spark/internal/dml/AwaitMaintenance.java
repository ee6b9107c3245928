package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.maintenance.BackgroundRuns;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.commands.DeleteCommand;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import org.apache.spark.sql.delta.commands.UpdateCommand;

/**
 * Holds an UPDATE, DELETE or MERGE back while this driver maintains its table in the background,
 * which would otherwise replace the files under it and fail it.
 */
public final class AwaitMaintenance extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof UpdateCommand update) {
      BackgroundRuns.await(update.tahoeFileIndex().deltaLog());
    } else if (plan instanceof DeleteCommand delete) {
      BackgroundRuns.await(delete.deltaLog());
    } else if (plan instanceof MergeIntoCommand merge) {
      BackgroundRuns.await(merge.targetFileIndex().deltaLog());
    }
    return plan;
  }
}
