package io.deltalayout.spark;

import io.deltalayout.spark.commands.ClusteringFunction;
import io.deltalayout.spark.commands.Statement;
import io.deltalayout.spark.commands.TableFunction;
import io.deltalayout.spark.rules.optimize.TakeOverOptimize;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** OPTIMIZE in ingestion order, and the incremental Z-order. */
final class OptimizeFeature implements Feature {
  @Override
  public List<TableFunction> tableFunctions() {
    return List.of(new ClusteringFunction());
  }

  @Override
  public Optional<Statement> dryRun(LogicalPlan parsed) {
    return TakeOverOptimize.dryRun(parsed);
  }

  @Override
  public void injectRules(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(TakeOverOptimize::new);
  }
}
