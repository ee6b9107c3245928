package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;

/**
 * Sends {@code format("delta").load("/events$20240301")} to our data source, before Delta's finds
 * no such path. The option {@code partition} goes the same way, since Delta's would drop it.
 */
final class LoadDecoratedPaths extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof UnresolvedDataSource load
            && DeltaSourceUtils.isDeltaDataSourceName(load.format())
            && (load.paths().exists(path -> path.contains("$"))
                || load.options().get("path").exists(path -> path.contains("$"))
                || load.options()
                    .get("partition")
                    .exists(id -> id.matches("(?i)\\s*\\$?(\\d{4,10}|__NULL__)\\s*")))
        ? load.copy(
            "delta-layout",
            load.userSpecifiedSchema(),
            load.options(),
            load.isStreaming(),
            load.paths())
        : plan;
  }
}
