package io.deltalayout.spark.testing;

import io.deltalayout.spark.internal.catalyst.Scala;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/** What running a query really read of partitioned tables. */
public final class Scans {
  private Scans() {}

  public static long filesRead(Dataset<Row> query) {
    query.collect();
    return filesRead(query.queryExecution().executedPlan());
  }

  private static long filesRead(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return filesRead(adaptive.executedPlan());
    }
    if (plan instanceof QueryStageExec stage) {
      return filesRead(stage.plan());
    }
    return plan instanceof FileSourceScanExec scan && scan.relation().partitionSchema().nonEmpty()
        ? scan.metrics().apply("numFiles").value()
        : Scala.<SparkPlan>list(plan.children()).stream().mapToLong(Scans::filesRead).sum();
  }
}
