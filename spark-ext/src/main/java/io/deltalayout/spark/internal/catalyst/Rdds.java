package io.deltalayout.spark.internal.catalyst;

import java.util.ArrayList;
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
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Crosses between plans and RDDs, whose tasks and row order Spark's optimizer cannot change. */
public final class Rdds {
  public static final ClassTag<InternalRow> ROWS = ClassTag$.MODULE$.apply(InternalRow.class);

  private static final int SPARK_HASH_SEED = 42;

  private Rdds() {}

  public static RDD<InternalRow> of(SparkSession spark, LogicalPlan plan) {
    return Plans.dataFrame(spark, plan).queryExecution().toRdd();
  }

  public static JavaRDD<InternalRow> java(RDD<InternalRow> rows) {
    return JavaRDD.fromRDD(rows, ROWS);
  }

  /** Each task's rows must already ascend by the columns {@code sortedBy}. */
  public static LogicalPlan plan(
      SparkSession spark, List<Attribute> columns, RDD<InternalRow> rows, Attribute... sortedBy) {
    List<SortOrder> order = new ArrayList<>();
    for (Attribute column : sortedBy) {
      order.add(new SortOrder(column, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.emptySeq()));
    }
    return SparkShim.plan(spark, Scala.seq(columns), rows, Scala.seq(order));
  }

  /** For each partition, an INT that {@code repartition} hashes to it. */
  public static int[] routesTo(int partitions) {
    int[] keys = new int[partitions];
    for (int key = 1, missing = partitions; missing > 0; key++) {
      int partition = Math.floorMod(Murmur3_x86_32.hashInt(key, SPARK_HASH_SEED), partitions);
      if (keys[partition] == 0) {
        keys[partition] = key;
        missing--;
      }
    }
    return keys;
  }
}
