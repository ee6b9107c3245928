package io.deltalayout.spark.internal.catalyst;

import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Sends {@code format("delta").load("/events$20240301")} to our data source, before Delta's finds
 * no such path. The option {@code partition} goes the same way, since Delta's would drop it.
 */
final class LoadDecoratedPaths extends Rule<LogicalPlan> {
  private final Predicate<String> isDecorator;

  LoadDecoratedPaths(Predicate<String> isDecorator) {
    this.isDecorator = isDecorator;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof UnresolvedDataSource load
            && load.format().equalsIgnoreCase("delta")
            && (load.paths().exists(path -> path.contains("$"))
                || load.options().get("path").exists(path -> path.contains("$"))
                || load.options().get("partition").exists(isDecorator::test))
        ? load.copy(
            "delta-layout",
            load.userSpecifiedSchema(),
            load.options(),
            load.isStreaming(),
            load.paths())
        : plan;
  }
}
