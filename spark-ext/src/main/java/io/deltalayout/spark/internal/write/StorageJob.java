package io.deltalayout.spark.internal.write;

import io.deltalayout.LayoutException;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.Utils;

/**
 * Runs storage calls on the executors. Items and results travel as bytes of Java serialization,
 * because the application may have chosen Kryo, which cannot serialize a record.
 */
public final class StorageJob {
  private StorageJob() {}

  /** A storage call on one item, which may be sent to an executor. */
  public interface Call<T, R> extends Serializable {
    R apply(T item, Configuration hadoop) throws IOException;
  }

  /** Runs one Spark task for each item, and returns the results in the items' order. */
  public static <T, R> List<R> run(
      SparkSession spark, Configuration hadoop, List<T> items, Call<T, R> call) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    Broadcast<SerializableConfiguration> shared =
        context.broadcast(new SerializableConfiguration(hadoop));
    try {
      List<byte[]> packed =
          context
              .parallelize(items.stream().map(Utils::serialize).toList(), items.size())
              .map(
                  bytes -> {
                    T item = Utils.deserialize(bytes, StorageJob.class.getClassLoader());
                    return Utils.serialize(call.apply(item, shared.value().value()));
                  })
              .collect();
      List<R> results = new ArrayList<>();
      for (byte[] bytes : packed) {
        results.add(Utils.deserialize(bytes, StorageJob.class.getClassLoader()));
      }
      return results;
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (e.getCause() instanceof LayoutException ours) {
        throw ours;
      }
      throw e;
    } finally {
      shared.destroy(false);
    }
  }
}
