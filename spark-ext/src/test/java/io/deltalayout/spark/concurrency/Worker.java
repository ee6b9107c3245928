package io.deltalayout.spark.concurrency;

import io.delta.sql.DeltaSparkSessionExtension;
import io.deltalayout.spark.testing.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;

/** Runs its share of a history's operations, one after another. */
record Worker(long seed, int operations, Path folder) {
  /** Stock Delta's process prints this once it has started. */
  static final String READY = "ready";

  Path table() {
    return folder.resolve("table");
  }

  Path staging() {
    return folder.resolve("staging");
  }

  /** Returns the operations that succeeded. Only a conflict may fail one. */
  List<Integer> run(SparkSession spark, int worker) {
    SparkSession.setActiveSession(spark);
    spark.conf().set("spark.sql.sources.parallelPartitionDiscovery.parallelism", 1);
    List<Integer> succeeded = new ArrayList<>();
    for (int number = worker; number < operations; number += Operation.WORKERS) {
      Operation operation = Operation.draw(seed, number);
      spark.conf().set("spark.databricks.delta.commitInfo.userMetadata", number);
      try {
        spark.sql(operation.sql(table(), staging())).collect();
        succeeded.add(number);
      } catch (Exception e) {
        if (ExceptionUtils.indexOfType(e, ConcurrentModificationException.class) < 0) {
          throw new AssertionError(operation + " failed", e);
        }
      }
    }
    return succeeded;
  }

  Process startStockDelta() throws IOException {
    return Jvm.running(Worker.class, seed, operations, folder)
        .redirectError(folder.resolve("stock.log").toFile())
        .start();
  }

  /** Stock Delta's process. It prints the operations that succeeded. */
  public static void main(String[] args) {
    Worker worker =
        new Worker(Long.parseLong(args[0]), Integer.parseInt(args[1]), Path.of(args[2]));
    SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.sql.extensions", DeltaSparkSessionExtension.class.getName())
            .config("spark.sql.catalog.spark_catalog", DeltaCatalog.class.getName())
            .config("spark.sql.warehouse.dir", worker.folder().resolve("warehouse").toString())
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.databricks.delta.snapshotPartitions", 1)
            .config("spark.sql.codegen.cache.maxEntries", 4000)
            .config("spark.ui.enabled", false)
            .config(LinkingLogStore.SETTING, LinkingLogStore.class.getName())
            .getOrCreate();
    try {
      spark.read().format("delta").load(worker.staging().toString()).collect();
      System.out.println(READY);
      worker.run(spark, Operation.WORKERS - 1).forEach(System.out::println);
    } finally {
      spark.stop();
    }
  }
}
