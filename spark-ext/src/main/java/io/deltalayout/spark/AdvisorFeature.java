package io.deltalayout.spark;

import io.deltalayout.spark.commands.AdviceFunction;
import io.deltalayout.spark.commands.TableFunction;
import io.deltalayout.spark.rules.repartition.RefuseOldPartitioning;
import io.deltalayout.spark.sql.RepartitionSyntax;
import io.deltalayout.spark.sql.Syntax;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Advice, and the changes of partitioning that it proposes. */
final class AdvisorFeature implements Feature {
  @Override
  public List<Syntax> statements() {
    return List.of(new RepartitionSyntax());
  }

  @Override
  public List<TableFunction> tableFunctions() {
    return List.of(new AdviceFunction());
  }

  @Override
  public void injectRules(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(spark -> new RefuseOldPartitioning());
  }
}
