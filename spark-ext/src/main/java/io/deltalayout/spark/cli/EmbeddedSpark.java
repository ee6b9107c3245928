package io.deltalayout.spark.cli;

import io.deltalayout.spark.LayoutCatalog;
import io.deltalayout.spark.LayoutExtensions;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Option;

/** The Spark that a command runs on: spark-submit's, or else one inside this process. */
final class EmbeddedSpark {
  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      defaultValue = "spark-warehouse",
      description = "The folder of tables that have a name. Default: ${DEFAULT-VALUE}.")
  private Path warehouse = Path.of("");

  @Option(names = "--conf", paramLabel = "K=V", description = "A Spark setting. May be repeated.")
  private Map<String, String> settings = new LinkedHashMap<>();

  SparkSession start() {
    return start(warehouse, settings);
  }

  static SparkSession start(Path warehouse, Map<String, String> settings) {
    SparkConf conf = new SparkConf();
    settings.forEach(conf::set);
    boolean embedded = !conf.contains("spark.master");
    if (embedded) {
      String cores = String.valueOf(Runtime.getRuntime().availableProcessors());
      conf.setMaster("local[*]")
          .setIfMissing("spark.sql.warehouse.dir", warehouse.toAbsolutePath().toString())
          .setIfMissing("spark.ui.enabled", "false")
          .setIfMissing("spark.ui.showConsoleProgress", "false")
          .setIfMissing("spark.sql.artifact.isolation.enabled", "false")
          // The defaults of 200 and 50 suit a cluster, and make a laptop wait for empty tasks.
          .setIfMissing("spark.sql.shuffle.partitions", cores)
          .setIfMissing("spark.databricks.delta.snapshotPartitions", cores);
    }
    String others = conf.get("spark.sql.extensions", "");
    if (!others.contains(LayoutExtensions.class.getName())) {
      conf.set(
          "spark.sql.extensions",
          LayoutExtensions.class.getName() + (others.isEmpty() ? "" : "," + others));
    }
    conf.setIfMissing("spark.app.name", "delta-layout")
        .setIfMissing("spark.sql.catalog.spark_catalog", LayoutCatalog.class.getName());
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    if (embedded) {
      Warehouse.registerTables(spark, warehouse);
    }
    return spark;
  }
}
