package io.deltalayout.spark.internal.optimize;

import io.deltalayout.spark.internal.sql.Feature;
import io.deltalayout.spark.internal.sql.Statement;
import io.deltalayout.spark.internal.sql.TableFunction;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** OPTIMIZE in ingestion order, and the incremental Z-order. */
public final class OptimizeFeature implements Feature {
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
