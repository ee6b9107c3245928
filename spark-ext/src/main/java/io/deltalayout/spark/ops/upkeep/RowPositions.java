package io.deltalayout.spark.ops.upkeep;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/**
 * Where a row stands among the files being rewritten. Over {@link FileByFile}, Spark's {@code
 * monotonically_increasing_id} gives the file's number in the high bits and the row's in the low.
 */
final class RowPositions {
  private static final int ROW_BITS = 33;
  private static final int SPARK_HASH_SEED = 42;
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
    return rows.withColumn(TASK_KEY, functions.lit(keysHashingTo(tasks)).apply(task))
        .repartition(tasks, functions.col(TASK_KEY))
        .drop(TASK_KEY)
        .sortWithinPartitions(position);
  }

  /** Spark routes rows only by hash, so for each task we look for a key that lands there. */
  private static int[] keysHashingTo(int tasks) {
    int[] keys = new int[tasks];
    for (int key = 1, missing = tasks; missing > 0; key++) {
      int task = Math.floorMod(Murmur3_x86_32.hashInt(key, SPARK_HASH_SEED), tasks);
      if (keys[task] == 0) {
        keys[task] = key;
        missing--;
      }
    }
    return keys;
  }
}
