package io.deltalayout.spark.internal.catalyst;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionId;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionRef;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.With;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.classic.ColumnNodeToExpressionConverter$;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Option;
import scala.PartialFunction;
import scala.collection.immutable.Seq;

/** The calls into Spark that differ between its lines, as Spark 4 has them. */
public final class SparkShim {
  private SparkShim() {}

  public static Dataset<Row> dataFrame(SparkSession spark, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(classic(spark), plan);
  }

  public static Column column(Expression expression) {
    return ExpressionUtils.column(expression);
  }

  public static Expression expression(Column column) {
    return ColumnNodeToExpressionConverter$.MODULE$.apply(column.node());
  }

  public static void refreshCaches(SparkSession spark, LogicalPlan changed) {
    spark.sharedState().cacheManager().recacheByPlan(classic(spark), changed);
  }

  public static void dropCaches(SparkSession spark, LogicalPlan changed) {
    spark
        .sharedState()
        .cacheManager()
        .uncacheQuery(org.apache.spark.sql.classic.Dataset.ofRows(classic(spark), changed), true);
  }

  public static LogicalPlan unresolvedTable(Seq<String> name, String statement) {
    return new UnresolvedTable(name, statement, false);
  }

  public static LogicalPlan plan(
      SparkSession spark, Seq<Attribute> columns, RDD<InternalRow> rows, Seq<SortOrder> order) {
    return new LogicalRDD(
        columns,
        rows,
        new UnknownPartitioning(0),
        order,
        false,
        Option.empty(),
        classic(spark),
        Option.empty(),
        Option.empty());
  }

  /** Whether the statement says {@code WITH SCHEMA EVOLUTION}. */
  public static boolean asksForEvolution(MergeIntoTable merge) {
    return merge.withSchemaEvolution();
  }

  /** Writes out the shared inputs that Spark factors out of BETWEEN and the like. */
  public static Expression inlineCommon(Expression node) {
    if (!(node instanceof With with)) {
      return node;
    }
    Map<CommonExpressionId, Expression> definitions = new HashMap<>();
    with.defs().foreach(def -> definitions.put(def.id(), def.child()));
    return with.child()
        .transformUp(
            PartialFunction.fromFunction(
                inner ->
                    inner instanceof CommonExpressionRef ref
                        ? definitions.getOrDefault(ref.id(), ref)
                        : inner));
  }

  public static void injectDecoratedLoads(
      SparkSessionExtensions extensions, Predicate<String> isDecorator) {
    extensions.injectHintResolutionRule(spark -> new LoadDecoratedPaths(isDecorator));
  }

  private static org.apache.spark.sql.classic.SparkSession classic(SparkSession spark) {
    return (org.apache.spark.sql.classic.SparkSession) spark;
  }

  /** A variant's value, and then its metadata. */
  public static byte[][] variantParts(SpecializedGetters row, int ordinal) {
    VariantVal variant = row.getVariant(ordinal);
    return new byte[][] {variant.getValue(), variant.getMetadata()};
  }
}
