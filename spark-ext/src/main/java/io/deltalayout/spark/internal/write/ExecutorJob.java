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
import org.apache.spark.api.java.function.Function2;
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

  private static final ClassLoader OURS = ExecutorJob.class.getClassLoader();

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
    Function2<Integer, Iterator<T>, Iterator<byte[]>> pack =
        (index, items) -> {
          R result = work.apply(index, items, shared.value().value());
          return List.of(Utils.serialize(new Tuple2<>(index, result))).iterator();
        };
    JavaRDD<byte[]> packed = input.mapPartitionsWithIndex(pack, false);
    JavaRDD<byte[]> job = tasks < packed.getNumPartitions() ? packed.coalesce(tasks) : packed;
    try {
      return LayoutTransaction.surfacingRefusals(job::collect).stream()
          .map(bytes -> Utils.<Tuple2<Integer, R>>deserialize(bytes, OURS))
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
    OfPartition<byte[], R> ofOne =
        (index, item, shared) -> work.apply(Utils.deserialize(item.next(), OURS), shared);
    return run(packed, items.size(), hadoop, ofOne);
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
    long fewest = Math.max(items.size() / MAX_DRIVER_FILES, bytes / MAX_DRIVER_BYTES);
    long tasks = Math.max(spark.sparkContext().defaultParallelism(), fewest);
    List<List<T>> parts = Runs.of(items, item -> 0, 0, (int) ((items.size() - 1) / tasks + 1));
    OfItem<List<T>, List<R>> ofPart =
        (part, shared) -> Parallel.map(part, item -> call.apply(item, shared));
    return each(spark, hadoop, parts, ofPart).stream().flatMap(List::stream).toList();
  }
}
