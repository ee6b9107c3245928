package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.sql.Feature;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.TableFunction;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Time partitioning: pseudo columns, decorators, the required filter and expiry. */
public final class PartitioningFeature implements Feature {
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
    extensions.injectResolutionRule(ResolveReads::new);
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
