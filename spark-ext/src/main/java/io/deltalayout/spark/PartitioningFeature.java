package io.deltalayout.spark;

import io.deltalayout.spark.commands.PartitionsFunction;
import io.deltalayout.spark.commands.TableFunction;
import io.deltalayout.spark.rules.partitioning.CompleteUpdateAndDelete;
import io.deltalayout.spark.rules.partitioning.CreateTimePartitioned;
import io.deltalayout.spark.rules.partitioning.DeferPadding;
import io.deltalayout.spark.rules.partitioning.HideColumns;
import io.deltalayout.spark.rules.partitioning.NameInMerge;
import io.deltalayout.spark.rules.partitioning.NameInMergeConditions;
import io.deltalayout.spark.rules.partitioning.NameInMergeSource;
import io.deltalayout.spark.rules.partitioning.PruneByTimeColumn;
import io.deltalayout.spark.rules.partitioning.RequiredFilter;
import io.deltalayout.spark.rules.partitioning.RevealColumns;
import io.deltalayout.spark.rules.partitioning.StampPathWrites;
import io.deltalayout.spark.rules.partitioning.StampTableWrites;
import io.deltalayout.spark.rules.partitioning.TableStatements;
import io.deltalayout.spark.shim.SparkShim;
import io.deltalayout.spark.sql.AlterLayoutSyntax;
import io.deltalayout.spark.sql.ClusterBySyntax;
import io.deltalayout.spark.sql.InsertTransformSyntax;
import io.deltalayout.spark.sql.Syntax;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Time partitioning: pseudo columns, decorators, the required filter and expiry. */
final class PartitioningFeature implements Feature {
  @Override
  public List<Syntax> statements() {
    return List.of(new AlterLayoutSyntax(), new InsertTransformSyntax(), new ClusterBySyntax());
  }

  @Override
  public List<TableFunction> tableFunctions() {
    return List.of(new PartitionsFunction());
  }

  @Override
  public void injectRules(SparkSessionExtensions extensions) {
    SparkShim.injectDecoratedLoads(extensions);
    // Each of these makes plans that the later ones must see before Delta does.
    extensions.injectResolutionRule(CreateTimePartitioned::new);
    extensions.injectResolutionRule(TableStatements::new);
    extensions.injectResolutionRule(HideColumns::new);
    extensions.injectResolutionRule(StampTableWrites::new);
    extensions.injectResolutionRule(StampPathWrites::new);
    extensions.injectResolutionRule(spark -> new NameInMergeSource());
    extensions.injectResolutionRule(spark -> new NameInMerge());
    extensions.injectPostHocResolutionRule(spark -> new DeferPadding());
    extensions.injectPostHocResolutionRule(CompleteUpdateAndDelete::new);
    extensions.injectPostHocResolutionRule(spark -> new NameInMergeConditions());
    extensions.injectPlanNormalizationRule(RevealColumns::new);
    extensions.injectPreCBORule(spark -> new RequiredFilter());
    extensions.injectPreCBORule(spark -> new PruneByTimeColumn());
  }
}
