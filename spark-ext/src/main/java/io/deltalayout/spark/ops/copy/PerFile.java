package io.deltalayout.spark.ops.copy;

import io.deltalayout.storage.Parallel;
import io.deltalayout.table.ByteSize;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** Runs a storage call for each of many files: on the driver while that is quicker than a job. */
public final class PerFile {
  private static final int MAX_DRIVER_FILES = 256;
  private static final long MAX_DRIVER_BYTES = 256 * ByteSize.MB;

  private PerFile() {}

  /** A storage call on one item, which may be sent to an executor. */
  public interface Call<T, R> extends Serializable {
    R apply(T item, Configuration hadoop) throws IOException;
  }

  /**
   * Returns the results in the items' order.
   *
   * @param bytes how much all the calls together will read
   */
  public static <T, R> List<R> map(
      SparkSession spark, Configuration hadoop, List<T> items, long bytes, Call<T, R> call) {
    if (items.isEmpty()) {
      return List.of();
    }

    if (items.size() <= MAX_DRIVER_FILES && bytes <= MAX_DRIVER_BYTES) {
      return Parallel.map(items, item -> call.apply(item, hadoop));
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    // A task is retried whole, so none gets more than the driver would have done alone.
    long tasks =
        Math.max(
            context.defaultParallelism(),
            Math.max(items.size() / MAX_DRIVER_FILES, bytes / MAX_DRIVER_BYTES));
    Broadcast<SerializableConfiguration> shared =
        context.broadcast(new SerializableConfiguration(hadoop));
    return context
        .parallelize(items, (int) Math.min(tasks, items.size()))
        .glom()
        .flatMap(
            part -> Parallel.map(part, item -> call.apply(item, shared.value().value())).iterator())
        .collect();
  }
}
