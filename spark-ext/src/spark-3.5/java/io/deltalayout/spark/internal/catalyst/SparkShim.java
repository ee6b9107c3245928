package io.deltalayout.spark.internal.catalyst;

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
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.LogicalRDD;
import scala.Option;
import scala.collection.immutable.Seq;

/** The calls into Spark that differ between its lines, as Spark 3.5 has them. */
public final class SparkShim {
  private SparkShim() {}

  public static Dataset<Row> dataFrame(SparkSession spark, LogicalPlan plan) {
    return Dataset.ofRows(spark, plan);
  }

  public static Column column(Expression expression) {
    return new Column(expression);
  }

  public static Expression expression(Column column) {
    return column.expr();
  }

  public static void refreshCaches(SparkSession spark, LogicalPlan changed) {
    spark.sharedState().cacheManager().recacheByPlan(spark, changed);
  }

  public static void dropCaches(SparkSession spark, LogicalPlan changed) {
    spark.sharedState().cacheManager().uncacheQuery(Dataset.ofRows(spark, changed), true);
  }

  public static LogicalPlan unresolvedTable(Seq<String> name, String statement) {
    return new UnresolvedTable(name, statement, Option.empty());
  }

  public static LogicalPlan plan(
      SparkSession spark, Seq<Attribute> columns, RDD<InternalRow> rows, Seq<SortOrder> order) {
    return new LogicalRDD(
        columns,
        rows,
        new UnknownPartitioning(0),
        order,
        false,
        spark,
        Option.empty(),
        Option.empty());
  }

  /** Whether the statement says {@code WITH SCHEMA EVOLUTION}, which Spark 3.5 cannot parse. */
  public static boolean asksForEvolution(MergeIntoTable merge) {
    return false;
  }

  /** Spark 3.5 factors no shared inputs out of an expression. */
  public static Expression inlineCommon(Expression node) {
    return node;
  }

  /** Spark 3.5 opens the path of a {@code load} before any rule runs, so there is none to add. */
  public static void injectDecoratedLoads(
      SparkSessionExtensions extensions, Predicate<String> isDecorator) {}

  @SuppressWarnings("DoNotCallSuggester") // Code that every Spark shares has the call.
  public static byte[][] variantParts(SpecializedGetters row, int ordinal) {
    throw new IllegalStateException("Spark 3.5 has no variants.");
  }
}
