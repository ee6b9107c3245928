package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Rdds;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/**
 * Where a row stands among the files being rewritten. Over {@link FileByFile}, Spark's {@code
 * monotonically_increasing_id} gives the file's number in the high bits and the row's in the low.
 */
final class RowPositions {
  private static final int ROW_BITS = 33;

  private static final String TASK_KEY = "_layout_task_key_";

  private RowPositions() {}

  static long rowOf(long position) {
    return position & ((1L << ROW_BITS) - 1);
  }

  static Column fileOf(Column position) {
    return functions.shiftright(position, ROW_BITS).cast(DataTypes.IntegerType);
  }

  /** Shuffles each row to the task that {@code task} numbers, and sorts there by position. */
  static Dataset<Row> gather(Dataset<Row> rows, int tasks, Column task, Column position) {
    return rows.withColumn(TASK_KEY, functions.lit(Rdds.routesTo(tasks)).apply(task))
        .repartition(tasks, functions.col(TASK_KEY))
        .drop(TASK_KEY)
        .sortWithinPartitions(position);
  }
}
