package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** The figures that DESCRIBE HISTORY shows for a commit of ours. */
public final class CommitMetrics {
  private CommitMetrics() {}

  public static void register(OptimisticTransaction transaction, Map<String, Long> figures) {
    Map<String, SQLMetric> metrics = new HashMap<>();
    figures.forEach(
        (name, value) -> {
          SQLMetric metric = SQLMetrics.createMetric(transaction.spark().sparkContext(), name);
          metric.set(value);
          metrics.put(name, metric);
        });
    transaction.registerSQLMetrics(transaction.spark(), Scala.map(metrics));
  }
}
