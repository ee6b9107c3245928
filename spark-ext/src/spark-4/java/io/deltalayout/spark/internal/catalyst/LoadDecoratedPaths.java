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
    if (!(plan instanceof UnresolvedDataSource load) || !load.format().equalsIgnoreCase("delta")) {
      return plan;
    }
    var options = load.options();
    boolean isOurs =
        load.paths().exists(path -> path.contains("$"))
            || options.get("path").exists(path -> path.contains("$"))
            || options.get("partition").exists(isDecorator::test);
    return isOurs
        ? load.copy(
            "delta-layout", load.userSpecifiedSchema(), options, load.isStreaming(), load.paths())
        : plan;
  }
}
