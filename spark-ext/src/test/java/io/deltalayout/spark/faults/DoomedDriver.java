package io.deltalayout.spark.faults;

import io.deltalayout.spark.LayoutCatalog;
import io.deltalayout.spark.LayoutExtensions;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master$;
import org.apache.spark.deploy.worker.Worker$;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/**
 * A driver with a cluster of two executors. It runs every statement under every mishap, and then
 * holds one more run of each just before its commit, to be killed.
 */
record DoomedDriver(SparkSession spark, Path folder) {
  static final String HELD = "Held. Speculative tasks: ";

  /** With the count and sum of the ids afterwards. */
  enum Work {
    COPY("COPY PARTITIONS FROM $s TO $t", "300 | 44850"),
    OPTIMIZE("OPTIMIZE $t ZORDER BY (id)", "16 | 120"),
    REPARTITION("ALTER TABLE $t PARTITIONED BY (q)", "16 | 120"),
    UPDATE("UPDATE $t SET id = id + 100 WHERE q = 0", "16 | 720");

    private final String sql;
    final String result;

    Work(String sql, String result) {
      this.sql = sql;
      this.result = result;
    }

    Path table(Path folder, Object fate) {
      return folder.resolve(this + "-" + fate);
    }

    void run(SparkSession spark, Path table) {
      spark
          .sql(
              sql.replace("$s", CuedFileSystem.table(spark, table.resolveSibling("source")))
                  .replace("$t", CuedFileSystem.table(spark, table)))
          .collect();
    }
  }

  static final String DRIVER_DIES = "DRIVER_DIES";

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    DoomedDriver driver = new DoomedDriver(startCluster(folder), folder);
    AtomicInteger speculative = new AtomicInteger();
    driver
        .spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskStart(SparkListenerTaskStart task) {
                speculative.addAndGet(task.taskInfo().speculative() ? 1 : 0);
              }
            });
    try {
      driver.sufferMishaps();
      driver.holdCommits(() -> System.out.println(HELD + speculative));
    } catch (Exception e) {
      // The cluster's threads would keep the process, and the test, waiting.
      System.err.println(ExceptionUtils.getStackTrace(e));
      System.exit(1);
    }
  }

  private static SparkSession startCluster(Path folder) {
    SparkConf cluster = new SparkConf().set("spark.master.rest.enabled", "false");
    String master =
        Master$.MODULE$
            .startRpcEnvAndEndpoint("127.0.0.1", 0, 0, cluster)
            ._1()
            .address()
            .toSparkURL();
    // Spark speculates only on a host of another name.
    for (String host : List.of("127.0.0.1", "localhost")) {
      Worker$.MODULE$.startRpcEnvAndEndpoint(
          host,
          0,
          0,
          1,
          1024,
          new String[] {master},
          folder.resolve(host).toString(),
          Option.empty(),
          cluster,
          Option.empty());
    }
    return SparkSession.builder()
        .master(master)
        .config("spark.sql.extensions", LayoutExtensions.class.getName())
        .config("spark.sql.catalog.spark_catalog", LayoutCatalog.class.getName())
        .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
        .config(
            "spark.executor.extraJavaOptions",
            "-XX:TieredStopAtLevel=1 -D%s=%s".formatted(Mishap.FOLDER, folder))
        .config("spark.speculation", true)
        .config("spark.speculation.quantile", 0.5)
        .config("spark.speculation.minTaskRuntime", "5s")
        .config("spark.speculation.efficiency.enabled", false)
        .config("spark.locality.wait", 0)
        .config("spark.sql.shuffle.partitions", 2)
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.ui.enabled", false)
        .getOrCreate();
  }

  private void sufferMishaps() throws IOException {
    for (Mishap mishap : Mishap.values()) {
      for (Work work : Work.values()) {
        // Creating it fails if the last one never struck.
        Files.createFile(mishap.marker(folder));
        work.run(spark, work.table(folder, mishap));
      }
    }
  }

  private void holdCommits(Runnable whenAllAreHeld) {
    CountDownLatch running = new CountDownLatch(Work.values().length);
    CuedFileSystem.during(
        (step, path) -> {
          if (step == CuedFileSystem.Step.RENAME && path.getName().endsWith(".json")) {
            running.countDown();
            Scala.unchecked(() -> new CountDownLatch(1).await(1, TimeUnit.HOURS));
          }
        },
        () -> {
          for (Work work : Work.values()) {
            new Thread(() -> work.run(spark, work.table(folder, DRIVER_DIES))).start();
          }
          if (!Scala.unchecked(() -> running.await(5, TimeUnit.MINUTES))) {
            throw new IllegalStateException("A statement did not reach its commit.");
          }
          whenAllAreHeld.run();
        });
  }
}
