package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Rdds;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.ByteSize;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.apache.spark.sql.functions;
import scala.Option;
import scala.collection.immutable.Seq;

/** Lays out rows that have no place in an old file, so that each new file is narrow in time. */
record NewFiles(
    Dataset<Row> rows,
    Volume size,
    TouchedFiles touched,
    List<String> partitionColumns,
    Predicate<List<String>> canShuffleBy) {
  /** Rows take several times their Parquet size in memory, so this makes about 128 MB. */
  private static final long MAX_ROW_BYTES_PER_FILE = 512 * ByteSize.MB;

  /** Rows that arrive now are cut by time only into files that are worth opening. */
  private static final long MIN_ROW_BYTES_PER_NEW_FILE = 32 * ByteSize.MB;

  private static final String TASK = "_layout_task_";

  /** Not a record, because Spark may send a task's result with Kryo, which cannot serialize one. */
  static final class Volume implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Leaves out those of the change feed. */
    final long rows;

    final long bytes;

    Volume(long rows, long bytes) {
      this.rows = rows;
      this.bytes = bytes;
    }

    static Volume of(InternalRow row, int changeType) {
      return new Volume(
          changeType < 0 || row.isNullAt(changeType) ? 1 : 0, ((UnsafeRow) row).getSizeInBytes());
    }

    Volume plus(Volume other) {
      return new Volume(rows + other.rows, bytes + other.bytes);
    }
  }

  /**
   * Runs the plan once, into a shuffle. Sizing and sampling then read that shuffle, where running
   * the plan again would count its rows twice in Delta's metrics.
   *
   * @param canShuffleBy holds for columns whose values a rerun repeats
   */
  static NewFiles run(
      Dataset<Row> plan,
      TouchedFiles touched,
      List<String> partitionColumns,
      boolean hasChangeFeed,
      Predicate<List<String>> canShuffleBy) {
    SparkSession spark = plan.sparkSession();
    LogicalPlan shuffled =
        rebalanced(plan, canShuffleBy.test(partitionColumns) ? partitionColumns : List.of());
    org.apache.spark.rdd.RDD<InternalRow> result = Rdds.of(spark, shuffled);
    Dataset<Row> rows =
        Plans.dataFrame(spark, Rdds.plan(spark, Scala.list(shuffled.output()), result));
    int changeType =
        hasChangeFeed ? plan.schema().fieldIndex(CDCReader.CDC_TYPE_COLUMN_NAME()) : -1;
    Volume size =
        Rdds.java(result)
            .map(row -> Volume.of(row, changeType))
            .fold(new Volume(0, 0), Volume::plus);
    return new NewFiles(rows, size, touched, partitionColumns, canShuffleBy);
  }

  /** With no key, rows keep to their task. Dealing them out in turn depends on all their values. */
  private static LogicalPlan rebalanced(Dataset<Row> plan, List<String> keys) {
    LogicalPlan keyed =
        plan.withColumn(TASK, functions.spark_partition_id()).queryExecution().analyzed();
    Seq<Expression> by = Scala.seq(Columns.named(keyed, keys.isEmpty() ? List.of(TASK) : keys));
    LogicalPlan rebalanced = new RebalancePartitions(by, keyed, Option.empty(), Option.empty());
    return new Project(Scala.seq(Plans.output(Plans.analyzed(plan))), rebalanced);
  }

  long rowCount() {
    return size.rows;
  }

  /** For rows that the table had, which a filter on time must find as cheaply as before. */
  Optional<Dataset<Row>> asNarrowAsTouched() {
    return size.bytes == 0 ? Optional.empty() : Optional.of(inFilesOfAtLeast(1));
  }

  Optional<Dataset<Row>> inWholeFiles() {
    return size.bytes == 0
        ? Optional.empty()
        : Optional.of(inFilesOfAtLeast(MIN_ROW_BYTES_PER_NEW_FILE));
  }

  /** The rows in one task for each file to write. */
  private Dataset<Row> inFilesOfAtLeast(long rowBytes) {
    // As full as the files that the statement touched, but no more numerous than they.
    Optional<TimeRanges> times = touched.times();
    long asFull = times.map(known -> (size.rows - 1) / known.meanRows() + 1).orElse(1L);
    long asTouched = Math.min(Math.min(touched.count(), asFull), size.bytes / rowBytes);
    int files = (int) Math.max(asTouched, size.bytes / MAX_ROW_BYTES_PER_FILE + 1);
    if (files > 1
        && canShuffleBy.test(partitionColumns)
        && times.filter(time -> canShuffleBy.test(List.of(time.topLevelName()))).isPresent()) {
      List<Column> order = Columns.quoted(partitionColumns);
      order.add(times.get().column());
      Column[] columns = order.toArray(Column[]::new);
      return rows.repartitionByRange(files, columns).sortWithinPartitions(columns);
    }
    return partitionColumns.isEmpty() ? rows.coalesce(files) : rows;
  }
}
