package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Rewrites each MERGE in SQL once its target and source are resolved, and before Delta takes it.
 */
abstract class MergeRule extends Rule<LogicalPlan> {
  @Override
  public final LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsDown(
        Scala.total(
            node ->
                node instanceof MergeIntoTable merge && merge.childrenResolved()
                    ? rewrite(merge)
                    : node));
  }

  abstract LogicalPlan rewrite(MergeIntoTable merge);

  static boolean evolves(MergeIntoTable merge) {
    return SparkShim.asksForEvolution(merge)
        || (Boolean) SQLConf.get().getConf(DeltaSQLConf.DELTA_SCHEMA_AUTO_MIGRATE());
  }
}
