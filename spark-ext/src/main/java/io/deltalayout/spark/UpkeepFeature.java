package io.deltalayout.spark;

import io.deltalayout.spark.commands.StorageSetsFunction;
import io.deltalayout.spark.commands.TableFunction;
import io.deltalayout.spark.delta.Transactions;
import io.deltalayout.spark.ops.upkeep.UpkeepTransaction;
import io.deltalayout.spark.rules.upkeep.AwaitMaintenance;
import io.deltalayout.spark.sql.DryRunQuerySyntax;
import io.deltalayout.spark.sql.Syntax;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Keeps a table's order through DML, and maintains it after writes. */
final class UpkeepFeature implements Feature {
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
    Transactions.startAs(UpkeepTransaction::new);
    extensions.injectPlanNormalizationRule(spark -> new AwaitMaintenance());
  }
}
