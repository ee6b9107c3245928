package io.deltalayout.spark;

import io.delta.sql.DeltaSparkSessionExtension;
import io.deltalayout.spark.commands.Statement;
import io.deltalayout.spark.commands.TableFunction;
import io.deltalayout.spark.delta.Scala;
import io.deltalayout.spark.sql.DryRunSyntax;
import io.deltalayout.spark.sql.LayoutParser;
import io.deltalayout.spark.sql.Syntax;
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
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** The value of {@code spark.sql.extensions}. It installs Delta's extension too. */
public final class LayoutExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    List<Feature> features =
        List.of(
            new PartitioningFeature(),
            new CopyFeature(),
            new OptimizeFeature(),
            new UpkeepFeature(),
            new AdvisorFeature());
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

  private static void inject(TableFunction function, SparkSessionExtensions extensions) {
    extensions.injectTableFunction(
        new Tuple3<>(
            FunctionIdentifier.apply(function.name()),
            new ExpressionInfo(function.getClass().getName(), function.name()),
            arguments -> function.call(SparkSession.active(), Scala.list(arguments))));
  }
}
