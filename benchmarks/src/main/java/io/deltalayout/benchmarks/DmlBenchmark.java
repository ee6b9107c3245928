package io.deltalayout.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** UPDATE, DELETE and MERGE beside stock Delta: their time, and what a day reads afterwards. */
public final class DmlBenchmark {
  private static final String UPSERT =
      "MERGE INTO %1$s t USING %2$s s ON t.event_id = s.event_id"
          + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
  private static final String UPDATE =
      "UPDATE %1$s SET price = price + 1 WHERE event_id %% 200 = 0";
  private static final String DELETE = "DELETE FROM %1$s WHERE event_id %% 200 = 0";

  /**
   * @param sourceEvery the source holds one in this many of the rows of 31 days
   */
  private record Work(String name, String sql, int sourceEvery, boolean deletionVectors) {}

  private static final List<Work> WORK =
      List.of(
          new Work("UPDATE of 0.5%", UPDATE, 200, false),
          new Work("DELETE of 0.5%", DELETE, 200, false),
          new Work("MERGE of 0.5%", UPSERT, 200, false),
          new Work("MERGE of 25%", UPSERT, 4, false),
          new Work("UPDATE of 0.5%, deletion vectors", UPDATE, 200, true),
          new Work("MERGE of 0.5%, deletion vectors", UPSERT, 200, true),
          new Work("MERGE of 25%, deletion vectors", UPSERT, 4, true));

  private final Bench bench;
  private final Events events;
  private final Path table;
  private final Map<Integer, Path> sources = new HashMap<>();

  private DmlBenchmark(Bench bench, Events events) {
    this.bench = bench;
    this.events = events;
    this.table = bench.newFolder();
    events.days(bench.stock(), 0, Events.DAYS).write().format("delta").save(table.toString());
  }

  /** {@code -Dwork=REGEX} picks among the statements by name. */
  public static void main(String[] args) throws IOException {
    Pattern chosen = Pattern.compile(System.getProperty("work", ""));
    try (Bench bench = Bench.open()) {
      DmlBenchmark benchmark = new DmlBenchmark(bench, Events.REFERENCE);
      Timing.heading(
          String.format(
              Locale.ROOT,
              "DML; before it, a day reads %.1f%% of the table",
              benchmark.dayShare(benchmark.table)));
      WORK.stream().filter(work -> chosen.matcher(work.name()).find()).forEach(benchmark::compare);
    }
  }

  private void compare(Work work) {
    double[] stock = new double[Timing.RUNS];
    double[] ours = new double[Timing.RUNS];
    Path stockTable = table;
    Path ourTable = table;
    warmUp(work);
    // Taken in turns, so that neither gains from a warmer JVM.
    for (int run = 0; run < Timing.RUNS; run++) {
      stockTable = copy(work);
      stock[run] = run(bench::stock, work, stockTable);
      ourTable = copy(work);
      ours[run] = run(bench::layout, work, ourTable);
    }
    bench.requireSameRows(ourTable, stockTable);
    Timing.report(work.name(), "Delta", Timing.median(stock), Timing.median(ours), "s");
    Timing.report("A day then reads", "Delta", dayShare(stockTable), dayShare(ourTable), "%");
  }

  /** On the first day alone. */
  private void warmUp(Work work) {
    for (Supplier<SparkSession> session :
        List.<Supplier<SparkSession>>of(bench::stock, bench::layout)) {
      Path day = bench.newFolder();
      events.append(bench.stock(), day, 0);
      prepare(day, work);
      String source = "(SELECT * FROM %s WHERE ts < '2024-01-03')".formatted(source(work));
      session.get().sql(work.sql().formatted(Bench.name(day), source));
    }
  }

  private Path copy(Work work) {
    return prepare(bench.copyOf(table), work);
  }

  private Path prepare(Path copy, Work work) {
    if (work.deletionVectors()) {
      bench
          .stock()
          .sql(
              "ALTER TABLE "
                  + Bench.name(copy)
                  + " SET TBLPROPERTIES (delta.enableDeletionVectors = true)");
    }
    return copy;
  }

  private double run(Supplier<SparkSession> session, Work work, Path target) {
    String sql = work.sql().formatted(Bench.name(target), source(work));
    return Timing.seconds(() -> session.get().sql(sql));
  }

  private String source(Work work) {
    return Bench.name(
        sources.computeIfAbsent(
            work.sourceEvery(),
            every -> {
              Path source = bench.newFolder();
              events
                  .days(bench.stock(), 0, Events.DAYS + 1)
                  .where("event_id % " + every + " = 0")
                  .withColumn("price", functions.expr("price + 1"))
                  .coalesce(4)
                  .write()
                  .format("delta")
                  .save(source.toString());
              return source;
            }));
  }

  /** The percentage of the table's bytes in the files that a one-day query scans. */
  private double dayShare(Path of) {
    Row scan =
        bench
            .layout()
            .sql(
                "DRY RUN SELECT * FROM "
                    + Bench.name(of)
                    + " WHERE ts >= '2024-01-15' AND ts < '2024-01-16'")
            .first();
    return 100.0 * scan.<Long>getAs("scan_bytes") / scan.<Long>getAs("total_bytes");
  }
}
