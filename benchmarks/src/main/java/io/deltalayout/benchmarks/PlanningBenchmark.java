package io.deltalayout.benchmarks;

import io.deltalayout.LayoutException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;

/**
 * Plans each operation on a log of a million files in 10,000 partitions. Run it with {@code
 * -Xmx2g}.
 */
public final class PlanningBenchmark {
  private static final int FILES = (int) Math.round(1_000_000 * Bench.SCALE);
  private static final int DAYS = 10_000;

  private static final List<String> STATEMENTS =
      List.of(
          "SELECT count(*) FROM layout_partitions('$d')",
          "DRY RUN COPY PARTITIONS FROM $d TO $e",
          "DRY RUN ALTER TABLE $t EXPIRE PARTITIONS",
          "DRY RUN OPTIMIZE $d ZORDER BY (ts, user_id)",
          "SELECT * FROM layout_clustering('$d')",
          "SELECT count(*) FROM layout_partitions('$t')",
          "SELECT * FROM layout_advice('$t')",
          "DRY RUN SELECT * FROM $d",
          "SELECT count(*) FROM layout_storage_sets('$t')",
          "DRY RUN OPTIMIZE $t",
          "ALTER TABLE $t UNSET TBLPROPERTIES (layout.partitionExpiration)",
          "DRY RUN ALTER TABLE $t PARTITIONED BY (days(ts), day)");

  private PlanningBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      // Without these, Delta cannot hold the log's state in so small a heap.
      for (SparkSession spark : List.of(bench.stock(), bench.layout())) {
        spark.conf().set("spark.databricks.delta.snapshotPartitions", 50);
        spark.conf().set("spark.databricks.delta.snapshotCache.storageLevel", "DISK_ONLY");
      }
      Path table = EventLog.write(bench, FILES, DAYS);

      String name = Bench.name(table);
      String day = Bench.name(Path.of(table + "$20240102"));
      String empty = Bench.name(bench.newFolder());
      bench
          .layout()
          .sql(
              "CREATE TABLE %s USING delta PARTITIONED BY (day) AS SELECT * FROM %s LIMIT 0"
                  .formatted(empty, name));
      // The log's days begin in 2024, so the first hundred or so of them have expired.
      long age = ChronoUnit.DAYS.between(LocalDate.of(2024, 4, 10), LocalDate.now(ZoneOffset.UTC));
      bench
          .layout()
          .sql(
              "ALTER TABLE %s SET TBLPROPERTIES (layout.partitionExpiration = '%s days')"
                  .formatted(name, age));
      System.out.printf(
          Locale.ROOT,
          "%n### Planning on %,d files%n%n| Statement | Time | Refusal |%n|---|--:|---|%n",
          FILES);
      for (String statement : STATEMENTS) {
        String sql = statement.replace("$t", name).replace("$e", empty).replace("$d", day);
        StringBuilder refusal = new StringBuilder();
        double seconds =
            Timing.seconds(
                () -> {
                  try {
                    bench.layout().sql(sql).collect();
                  } catch (LayoutException e) {
                    refusal.append(e.getMessage());
                  }
                });
        System.out.printf(Locale.ROOT, "| `%s` | %.1f s | %s |%n", statement, seconds, refusal);
      }
    }
  }
}
