package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.write.StorageJob.Call;
import io.deltalayout.storage.Parallel;
import io.deltalayout.table.ByteSize;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** Runs a storage call for each of many files: on the driver while that is quicker than a job. */
public final class PerFile {
  private static final int MAX_DRIVER_FILES = 256;
  private static final long MAX_DRIVER_BYTES = 256 * ByteSize.MB;

  private PerFile() {}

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
    // A task is retried whole, so none gets more than the driver would have done alone.
    long tasks =
        Math.max(
            spark.sparkContext().defaultParallelism(),
            Math.max(items.size() / MAX_DRIVER_FILES, bytes / MAX_DRIVER_BYTES));
    return StorageJob.run(
            spark,
            hadoop,
            split(items, Math.min(tasks, items.size())),
            (part, shared) -> Parallel.map(part, item -> call.apply(item, shared)))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private static <T> List<List<T>> split(List<T> items, long parts) {
    List<List<T>> split = new ArrayList<>();
    for (long part = 0; part < parts; part++) {
      int from = (int) (part * items.size() / parts);
      int to = (int) ((part + 1) * items.size() / parts);
      split.add(List.copyOf(items.subList(from, to)));
    }
    return split;
  }
}
