package io.deltalayout.spark.internal.write;

import io.deltalayout.plan.Runs;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.storage.Parallel;
import io.deltalayout.table.ByteSize;
import java.io.IOException;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.Utils;
import scala.Tuple2;

/**
 * Runs our own code on the executors. Items and results travel as bytes of Java serialization,
 * because the application may have chosen Kryo, which cannot serialize a record.
 */
final class ExecutorJob {
  private static final int MAX_DRIVER_FILES = 256;
  private static final long MAX_DRIVER_BYTES = 256 * ByteSize.MB;

  private ExecutorJob() {}

  interface OfItem<T, R> extends Serializable {
    R apply(T item, Configuration hadoop) throws IOException;
  }

  interface OfPartition<T, R> extends Serializable {
    R apply(int partition, Iterator<T> items, Configuration hadoop) throws IOException;
  }

  /**
   * A result for each partition, in their order. Several share a task if there are more than {@code
   * tasks}.
   */
  static <T, R> List<R> run(
      JavaRDD<T> input, int tasks, Configuration hadoop, OfPartition<T, R> work) {
    Broadcast<SerializableConfiguration> shared =
        JavaSparkContext.fromSparkContext(input.context())
            .broadcast(new SerializableConfiguration(hadoop));
    JavaRDD<byte[]> packed =
        input.mapPartitionsWithIndex(
            (index, items) ->
                List.of(
                        Utils.serialize(
                            new Tuple2<>(index, work.apply(index, items, shared.value().value()))))
                    .iterator(),
            false);
    try {
      return LayoutTransaction.surfacingRefusals(
              () -> (tasks < packed.getNumPartitions() ? packed.coalesce(tasks) : packed).collect())
          .stream()
          .map(ExecutorJob::<Tuple2<Integer, R>>unpack)
          .sorted(Comparator.comparing(Tuple2::_1))
          .map(Tuple2::_2)
          .toList();
    } finally {
      shared.destroy(false);
    }
  }

  /** One task for each item. The results are in the items' order. */
  static <T, R> List<R> each(
      SparkSession spark, Configuration hadoop, List<T> items, OfItem<T, R> work) {
    if (items.isEmpty()) {
      return List.of();
    }
    JavaRDD<byte[]> packed =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(items.stream().map(Utils::serialize).toList(), items.size());
    return run(
        packed,
        items.size(),
        hadoop,
        (index, item, shared) -> work.apply(unpack(item.next()), shared));
  }

  /**
   * For storage calls, which mostly wait: many at once, and on the driver while that is quicker
   * than a job.
   *
   * @param bytes how much all the calls together will read
   */
  static <T, R> List<R> calls(
      SparkSession spark, Configuration hadoop, List<T> items, long bytes, OfItem<T, R> call) {
    if (items.size() <= MAX_DRIVER_FILES && bytes <= MAX_DRIVER_BYTES) {
      return Parallel.map(items, item -> call.apply(item, hadoop));
    }
    // A task is retried whole, so none gets more than the driver would have done alone.
    long tasks =
        Math.max(
            spark.sparkContext().defaultParallelism(),
            Math.max(items.size() / MAX_DRIVER_FILES, bytes / MAX_DRIVER_BYTES));
    List<List<T>> parts = Runs.of(items, item -> 0, 0, (int) ((items.size() - 1) / tasks + 1));
    return each(
            spark,
            hadoop,
            parts,
            (part, shared) -> Parallel.map(part, item -> call.apply(item, shared)))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private static <T> T unpack(byte[] bytes) {
    return Utils.deserialize(bytes, ExecutorJob.class.getClassLoader());
  }
}
