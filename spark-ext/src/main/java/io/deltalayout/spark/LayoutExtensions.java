package io.deltalayout.spark;

import io.delta.sql.DeltaSparkSessionExtension;
import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyInserts;
import io.deltalayout.spark.internal.copy.CopySql;
import io.deltalayout.spark.internal.delta.Transactions;
import io.deltalayout.spark.internal.dml.AwaitMaintenance;
import io.deltalayout.spark.internal.dml.OrderedTransaction;
import io.deltalayout.spark.internal.inspect.InspectSql;
import io.deltalayout.spark.internal.optimize.OptimizeSql;
import io.deltalayout.spark.internal.partitioning.PartitioningSql;
import io.deltalayout.spark.internal.partitioning.RevealColumns;
import io.deltalayout.spark.internal.repartition.RefuseOldPartitioning;
import io.deltalayout.spark.internal.repartition.RepartitionSql;
import io.deltalayout.spark.internal.sql.LayoutParser;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.collection.mutable.Buffer;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** The value of {@code spark.sql.extensions}. It installs Delta's extension too. */
public final class LayoutExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    HostVersions.requireMatch();
    withdrawDelta(extensions);
    // Within each phase, rules run in this order and before Delta's.
    PartitioningSql.injectInto(extensions, new LayoutDataSource());
    OptimizeSql.injectInto(extensions);
    InspectSql.injectInto(extensions);
    extensions.injectPlannerStrategy(CopyInserts::new);
    extensions.injectPlannerStrategy(spark -> new RefuseOldPartitioning());
    extensions.injectPlanNormalizationRule(spark -> new AwaitMaintenance());
    Transactions.startAs(OrderedTransaction::new);
    new DeltaSparkSessionExtension().apply(extensions);
    List<LayoutParser.Syntax> statements =
        List.of(
            PartitioningSql::parse,
            CopySql::parse,
            RepartitionSql::parse,
            OptimizeSql::parse,
            InspectSql::parse);
    extensions.injectParser((spark, next) -> new LayoutParser(next, statements));
    return BoxedUnit.UNIT;
  }

  /**
   * Our rules must run before Delta's, and Spark has no way to order rules. So if Delta's extension
   * was listed first, what it registered is taken out, to be registered again after ours.
   */
  private static void withdrawDelta(SparkSessionExtensions extensions) {
    String deltas = DeltaSparkSessionExtension.class.getPackageName() + ".";
    int lists = 0;
    for (Field field : SparkSessionExtensions.class.getDeclaredFields()) {
      field.setAccessible(true);
      if (Scala.unchecked(() -> field.get(extensions)) instanceof Buffer<?> builders) {
        lists++;
        for (int i = builders.size() - 1; i >= 0; i--) {
          if (builders.apply(i).getClass().getName().startsWith(deltas)) {
            builders.remove(i);
          }
        }
      }
    }
    if (lists == 0) {
      throw new LayoutException(
          "This Spark keeps its extensions' rules where Delta Layout cannot put them in order.");
    }
  }

  static void requireIn(SparkSession spark, String what) {
    if (!spark.sessionState().planNormalizationRules().exists(RevealColumns.class::isInstance)) {
      throw LayoutException.of(
          "%s needs spark.sql.extensions=%s and spark.sql.catalog.spark_catalog=%s.",
          what, LayoutExtensions.class.getName(), LayoutCatalog.class.getName());
    }
  }
}
