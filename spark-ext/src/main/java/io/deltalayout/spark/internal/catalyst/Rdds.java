package io.deltalayout.spark.internal.catalyst;

import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Crosses between plans and RDDs, whose tasks and row order Spark's optimizer cannot change. */
public final class Rdds {
  public static final ClassTag<InternalRow> ROWS = ClassTag$.MODULE$.apply(InternalRow.class);

  private Rdds() {}

  public static RDD<InternalRow> of(SparkSession spark, LogicalPlan plan) {
    return Plans.dataFrame(spark, plan).queryExecution().toRdd();
  }

  public static JavaRDD<InternalRow> java(RDD<InternalRow> rows) {
    return JavaRDD.fromRDD(rows, ROWS);
  }

  public static LogicalPlan plan(
      SparkSession spark, List<Attribute> columns, RDD<InternalRow> rows) {
    return plan(spark, columns, rows, List.of());
  }

  /**
   * @param sortedBy columns by which each task's rows already ascend
   */
  public static LogicalPlan plan(
      SparkSession spark,
      List<Attribute> columns,
      RDD<InternalRow> rows,
      List<Attribute> sortedBy) {
    List<SortOrder> order =
        sortedBy.stream()
            .map(
                column ->
                    new SortOrder(
                        column, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.emptySeq()))
            .toList();
    return SparkShim.plan(spark, Scala.seq(columns), rows, Scala.seq(order));
  }
}
