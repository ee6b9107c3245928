package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.delta.Transactions;
import io.deltalayout.spark.internal.inspect.DryRunQuerySyntax;
import io.deltalayout.spark.internal.inspect.StorageSetsFunction;
import io.deltalayout.spark.internal.sql.Feature;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.TableFunction;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Keeps a table's order through DML, and maintains it after writes. */
public final class DmlFeature implements Feature {
  @Override
  public List<Syntax> statements() {
    return List.of(new DryRunQuerySyntax());
  }

  @Override
  public List<TableFunction> tableFunctions() {
    return List.of(new StorageSetsFunction());
  }

  @Override
  public void injectRules(SparkSessionExtensions extensions) {
    Transactions.startAs(OrderedTransaction::new);
    extensions.injectPlanNormalizationRule(spark -> new AwaitMaintenance());
  }
}
