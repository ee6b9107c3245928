package io.deltalayout.spark;

import io.delta.sql.DeltaSparkSessionExtension;
import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyFeature;
import io.deltalayout.spark.internal.dml.DmlFeature;
import io.deltalayout.spark.internal.optimize.OptimizeFeature;
import io.deltalayout.spark.internal.partitioning.PartitioningFeature;
import io.deltalayout.spark.internal.partitioning.RevealColumns;
import io.deltalayout.spark.internal.repartition.RepartitionFeature;
import io.deltalayout.spark.internal.sql.DryRunSyntax;
import io.deltalayout.spark.internal.sql.Feature;
import io.deltalayout.spark.internal.sql.LayoutParser;
import io.deltalayout.spark.internal.sql.Statement;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.TableFunction;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Tuple3;
import scala.collection.mutable.Buffer;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** The value of {@code spark.sql.extensions}. It installs Delta's extension too. */
public final class LayoutExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    HostVersions.requireMatch();
    withdrawDelta(extensions);
    List<Feature> features =
        List.of(
            new PartitioningFeature(),
            new CopyFeature(),
            new OptimizeFeature(),
            new DmlFeature(),
            new RepartitionFeature());
    List<Syntax> statements = new ArrayList<>();
    List<Function<LogicalPlan, Optional<Statement>>> dryRuns = new ArrayList<>();
    for (Feature feature : features) {
      feature.injectRules(extensions);
      feature.tableFunctions().forEach(function -> inject(function, extensions));
      statements.addAll(feature.statements());
      dryRuns.add(feature::dryRun);
    }
    statements.add(new DryRunSyntax(dryRuns));
    new DeltaSparkSessionExtension().apply(extensions);
    extensions.injectParser((spark, next) -> new LayoutParser(next, statements));
    return BoxedUnit.UNIT;
  }

  /**
   * Our rules must run before Delta's, and Spark has no way to order rules. So if Delta's extension
   * was listed first, what it registered is taken out, to be registered again after ours.
   */
  private static void withdrawDelta(SparkSessionExtensions extensions) {
    for (Field field : SparkSessionExtensions.class.getDeclaredFields()) {
      field.setAccessible(true);
      if (Scala.unchecked(() -> field.get(extensions)) instanceof Buffer<?> builders) {
        for (int i = builders.size() - 1; i >= 0; i--) {
          if (builders.apply(i).getClass().getName().startsWith("io.delta.sql.")) {
            builders.remove(i);
          }
        }
      }
    }
  }

  static void requireIn(SparkSession spark, String what) {
    if (!spark.sessionState().planNormalizationRules().exists(RevealColumns.class::isInstance)) {
      throw new LayoutException(
          "%s needs spark.sql.extensions=%s and spark.sql.catalog.spark_catalog=%s."
              .formatted(what, LayoutExtensions.class.getName(), LayoutCatalog.class.getName()));
    }
  }

  private static void inject(TableFunction function, SparkSessionExtensions extensions) {
    extensions.injectTableFunction(
        new Tuple3<>(
            FunctionIdentifier.apply(function.name()),
            new ExpressionInfo(function.getClass().getName(), function.name()),
            arguments -> function.call(SparkSession.active(), Scala.list(arguments))));
  }
}
