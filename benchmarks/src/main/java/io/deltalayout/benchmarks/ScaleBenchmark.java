package io.deltalayout.benchmarks;

import io.deltalayout.table.ByteSize;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Takes one table through every operation, with default settings, and checks its rows after each.
 * Run it with {@code -Dscale=10 -Xmx2g}. {@code -Dwork=REGEX} picks among the statements.
 */
public final class ScaleBenchmark {
  /** None changes {@code event_id} or {@code user_id}, but for the rows that go. */
  private record Step(String sql, String rowsLeft) {}

  private static final String ALL = "true";
  private static final String KEPT = "event_id % 200 <> 1";

  private static final List<Step> STEPS =
      List.of(
          new Step("COPY PARTITIONS FROM $s TO $t", ALL),
          new Step("OPTIMIZE $t", ALL),
          new Step("UPDATE $t SET price = 0 WHERE event_id % 200 = 0", ALL),
          new Step("DELETE FROM $t WHERE event_id % 200 = 1", KEPT),
          new Step(
              "MERGE INTO $t t USING (SELECT * FROM $s WHERE event_id % 200 = 1 OR event_id % 200 = 2) s"
                  + " ON t.event_id = s.event_id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
              ALL),
          new Step("OPTIMIZE $t ZORDER BY (ts, user_id, campaign_id)", ALL),
          new Step("ALTER TABLE $t PARTITIONED BY (days(_PARTITIONTIME)) FROM ts FORCE", ALL),
          new Step("SELECT * FROM layout_partitions('$t')", ALL),
          new Step("SELECT * FROM layout_clustering('$t')", ALL),
          new Step("SELECT * FROM layout_storage_sets('$t')", ALL),
          new Step("SELECT * FROM layout_advice('$t')", ALL),
          new Step("ALTER TABLE $t SET TBLPROPERTIES (layout.partitionExpiration = '1 day')", ALL),
          new Step("ALTER TABLE $t EXPIRE PARTITIONS", "false"));

  private ScaleBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      Path source = bench.newFolder();
      Path table = bench.newFolder();
      Dataset<Row> events = Events.REFERENCE.days(bench.stock(), 0, Events.DAYS);
      events.write().format("delta").save(source.toString());
      events.limit(0).write().format("delta").save(table.toString());
      Map<String, Row> expected = new HashMap<>();
      System.out.printf(
          Locale.ROOT,
          "%n### %,d rows in a heap of %s%n%n| Statement | Time |%n|---|--:|%n",
          Events.REFERENCE.rowsPerDay() * Events.DAYS,
          ByteSize.format(Runtime.getRuntime().maxMemory()));
      Pattern chosen = Pattern.compile(System.getProperty("work", ""));
      for (Step step : STEPS.stream().filter(step -> chosen.matcher(step.sql()).find()).toList()) {
        String sql = step.sql().replace("$t", Bench.name(table)).replace("$s", Bench.name(source));
        double seconds = Timing.seconds(() -> bench.layout().sql(sql).collect());
        System.out.printf(Locale.ROOT, "| `%s` | %.1f s |%n", step.sql(), seconds);
        Row wanted =
            expected.computeIfAbsent(step.rowsLeft(), filter -> digest(events.where(filter)));
        if (!sql.startsWith("SELECT")
            && !digest(bench.stock().table(Bench.name(table))).equals(wanted)) {
          throw new IllegalStateException("The rows are wrong after " + sql);
        }
      }
    }
  }

  private static Row digest(Dataset<Row> rows) {
    return Bench.digest(rows.select("event_id", "user_id"));
  }
}
