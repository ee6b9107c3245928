package io.deltalayout.spark.cli;

import io.deltalayout.table.ByteSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;

/** {@code delta-layout demo}. */
@Command(
    name = "demo",
    mixinStandardHelpOptions = true,
    description = "Shows the four capabilities on generated events, in a temporary folder.")
final class DemoCommand implements Callable<Integer> {
  private static final int DAYS = 20;
  private static final long ROWS_PER_DAY = 100_000;
  private static final String ONE_DAY = "ts >= '2024-03-10' AND ts < '2024-03-11'";

  @Override
  public Integer call() throws IOException {
    Path warehouse = Files.createTempDirectory("delta-layout-demo");
    SparkSession spark =
        EmbeddedSpark.start(warehouse, Map.of("spark.sql.session.timeZone", "UTC"));
    spark.conf().set("spark.databricks.delta.optimize.maxFileSize", 4 * ByteSize.MB);
    try {
      Demo demo = new Demo(spark);
      demo.generate();
      demo.partitioning();
      demo.copy();
      demo.clustering();
      demo.advisor();
      return 0;
    } finally {
      spark.stop();
      FileUtils.deleteDirectory(warehouse.toFile());
    }
  }

  private record Demo(SparkSession spark) {
    void generate() {
      System.out.printf(
          Locale.ROOT,
          "Generating %,d events over %d days. Times are single runs in a cold JVM.%n",
          DAYS * ROWS_PER_DAY,
          DAYS);
      spark
          .range(0, DAYS * ROWS_PER_DAY, 1, DAYS * 4)
          .selectExpr(
              "id",
              "timestamp_seconds(1709251200 + id * 86400 div %s) AS ts".formatted(ROWS_PER_DAY),
              "pmod(xxhash64(id), 100000) AS user_id",
              "hex(xxhash64(id, 1)) AS session")
          .write()
          .format("delta")
          .saveAsTable("raw");
    }

    void partitioning() {
      heading("1. Ingestion-time partitioning");
      show(
          "CREATE TABLE events USING delta PARTITIONED BY (days(_PARTITIONTIME))\n    AS SELECT *, date(ts) AS _PARTITIONDATE FROM raw");
      result("SELECT * shows", String.join(", ", spark.table("events").columns()));
      result("the whole table reads", scanned("SELECT * FROM events"));
      result(
          "WHERE _PARTITIONDATE = '2024-03-10' reads",
          scanned("SELECT * FROM events WHERE _PARTITIONDATE = '2024-03-10'"));
      result("`events$20240310` holds", spark.table("`events$20240310`").count() + " rows");
    }

    void copy() {
      heading("2. Partition copy");
      spark.sql("CREATE TABLE live LIKE events");
      String copy = "COPY PARTITIONS FROM events TO live";
      // The CREATE above has warmed up the insert, and this warms up the copy.
      spark.sql(copy + " WHERE _PARTITIONDATE = '2024-03-01'");
      spark.conf().set("spark.deltalayout.autoCopy.enabled", "false");
      spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
      double rewriting = seconds("INSERT OVERWRITE live SELECT *, _PARTITIONDATE FROM events");
      System.out.println("  " + copy);
      double copying = seconds(copy);
      result("stock INSERT OVERWRITE", String.format(Locale.ROOT, "%.1f s", rewriting));
      result(
          "COPY PARTITIONS",
          String.format(
              Locale.ROOT, "%.1f s, one commit, %d rows", copying, spark.table("live").count()));
    }

    void clustering() {
      heading("3. Ingestion-time clustering");
      spark.sql(
          "CREATE TABLE stock SHALLOW CLONE raw TBLPROPERTIES ('layout.clustering' = 'false')");
      System.out.println("  OPTIMIZE raw");
      result("one day reads, before", scanned("SELECT * FROM raw WHERE " + ONE_DAY));
      for (String table : List.of("stock", "raw")) {
        double seconds = seconds("OPTIMIZE " + table);
        String whose = table.equals("raw") ? "our" : "stock";
        String what = String.format(Locale.ROOT, "after %s OPTIMIZE (%.1f s)", whose, seconds);
        result(what, scanned("SELECT * FROM %s WHERE %s".formatted(table, ONE_DAY)));
      }
    }

    void advisor() {
      heading("4. Advisor");
      for (Row finding :
          show("SELECT severity, rule, fix FROM layout_advice('events')").collectAsList()) {
        result(
            finding.getString(0) + ": " + finding.getString(1),
            Objects.requireNonNullElse(finding.getString(2), ""));
      }
    }

    private String scanned(String query) {
      Row scan = spark.sql("DRY RUN " + query).first();
      return "%s of %s files, %s"
          .formatted(
              scan.<Long>getAs("scan_files"),
              scan.<Long>getAs("total_files"),
              ByteSize.format(scan.<Long>getAs("scan_bytes")));
    }

    private double seconds(String statement) {
      long start = System.nanoTime();
      spark.sql(statement);
      return (System.nanoTime() - start) / 1e9;
    }

    private Dataset<Row> show(String statement) {
      System.out.println("  " + statement);
      return spark.sql(statement);
    }

    private static void heading(String title) {
      System.out.printf("%n%s%n", title);
    }

    private static void result(String what, String figure) {
      System.out.printf("    %-44s %s%n", what, figure);
    }
  }
}
