package io.deltalayout.spark.internal.repartition;

import io.deltalayout.spark.internal.inspect.AdviceFunction;
import io.deltalayout.spark.internal.sql.Feature;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.TableFunction;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Advice, and the changes of partitioning that it proposes. */
public final class RepartitionFeature implements Feature {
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
