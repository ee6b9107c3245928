package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Evaluates expressions of a table's partition columns on the driver, as Delta would. */
public final class PartitionValues {
  private static final StructType LOG_COLUMN =
      StructType.fromDDL("partitionValues MAP<STRING, STRING>");

  private PartitionValues() {}

  /**
   * Gives a row of the expressions' values for each of the partitions.
   *
   * @param logValues partitions as the log has them; they may repeat
   */
  public static Function<Map<String, String>, Row> evaluate(
      SparkSession spark,
      Metadata table,
      List<Map<String, String>> logValues,
      List<Expression> expressions) {
    List<Map<String, String>> partitions = logValues.stream().distinct().toList();
    var resolver = spark.sessionState().conf().resolver();
    Seq<Expression> overLog =
        DeltaLog.rewritePartitionFilters(
            table.partitionSchema(), resolver, Scala.seq(expressions), Scala.emptySeq());
    List<Column> columns =
        Scala.stream(overLog).map(each -> Plans.column(each).as("value")).toList();
    // Spark folds a projection of local rows while it optimizes, so this starts no job.
    List<Row> given = partitions.stream().map(RowFactory::create).toList();
    List<Row> rows =
        spark.createDataFrame(given, LOG_COLUMN).select(Scala.seq(columns)).collectAsList();
    HashMap<Map<String, String>, Row> byPartition = new HashMap<>();
    partitions.forEach(partition -> byPartition.put(partition, rows.get(byPartition.size())));
    return partition -> Objects.requireNonNull(byPartition.get(partition));
  }

  /** The files whose partition passes every filter. */
  public static List<AddFile> filter(
      SparkSession spark, Metadata table, List<AddFile> files, List<Expression> filters) {
    if (files.isEmpty() || filters.isEmpty()) {
      return files;
    }
    Expression all = filters.stream().reduce(And::new).orElseThrow();
    Function<Map<String, String>, Row> verdict =
        evaluate(spark, table, files.stream().map(AddFile::partitionValues).toList(), List.of(all));
    return files.stream()
        .filter(file -> Objects.equals(verdict.apply(file.partitionValues()).get(0), true))
        .toList();
  }
}
