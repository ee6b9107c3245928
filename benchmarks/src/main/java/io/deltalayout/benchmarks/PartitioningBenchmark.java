package io.deltalayout.benchmarks;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.TableRef;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.actions.Action;

/** What the extension and the hidden column cost, beside stock Delta with a visible DATE column. */
public final class PartitioningBenchmark {
  /** Differences of a few percent need many more runs than the other benchmarks' ratios do. */
  private static final int PAIRS = Timing.RUNS * 5;

  private static final int DAYS = 8;

  private final Bench bench;

  private PartitioningBenchmark(Bench bench) {
    this.bench = bench;
  }

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      PartitioningBenchmark benchmark = new PartitioningBenchmark(bench);
      Timing.heading("Time partitioning");
      benchmark.appendsAndQueries();
      for (long partitions : new long[] {100, 1_000, 10_000}) {
        benchmark.planning(Math.max(2, Math.round(partitions * Math.min(1, Bench.SCALE))));
      }
    }
  }

  private void appendsAndQueries() {
    String day = Bench.name(bench.newFolder());
    Events.REFERENCE.days(bench.stock(), 0, 1).createOrReplaceTempView("generated");
    bench.stock().sql("CREATE TABLE %s USING delta AS SELECT * FROM generated".formatted(day));
    String ours = Bench.name(bench.newFolder());
    String stock = Bench.name(bench.newFolder());
    String history =
        "SELECT d.*, date_add(DATE '2024-01-01', int(r.id)) %s FROM "
            + day
            + " d, range("
            + DAYS
            + ") r";
    bench.layout().conf().set("spark.deltalayout.autoCopy.enabled", "false");
    bench
        .layout()
        .sql(
            "CREATE TABLE %s USING delta PARTITIONED BY (days(_PARTITIONTIME)) AS %s"
                .formatted(ours, history.formatted("_PARTITIONDATE")));
    bench
        .stock()
        .sql(
            "CREATE TABLE %s USING delta PARTITIONED BY (day) AS %s"
                .formatted(stock, history.formatted("day")));

    String query =
        "SELECT action, count(*), sum(duration_ms), max(url) FROM %s WHERE %s GROUP BY 1 ORDER BY 1";
    compare(
        "Query one day",
        query.formatted(stock, "day = '2024-01-05'"),
        query.formatted(ours, "_PARTITIONTIME = '2024-01-05'"));
    compare(
        "Query five days",
        query.formatted(stock, "day > '2024-01-03'"),
        query.formatted(ours, "_PARTITIONDATE > '2024-01-03'"));
    compare(
        "Query an ordinary table",
        query.formatted(stock, "day = '2024-01-05'"),
        query.formatted(stock, "day = '2024-01-05'"));
    compare(
        "Append a day",
        "INSERT INTO %s SELECT *, current_date() FROM %s".formatted(stock, day),
        "INSERT INTO %s SELECT * FROM %s".formatted(ours, day));

    List<String> appends = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      String table = Bench.name(bench.newFolder());
      bench
          .stock()
          .sql("CREATE TABLE %s USING delta AS SELECT * FROM %s LIMIT 0".formatted(table, day));
      appends.add("INSERT INTO %s SELECT * FROM %s".formatted(table, day));
    }
    compare("Append to an ordinary table", appends.get(0), appends.get(1));
  }

  /** Both read the same log, ours with the column hidden. Planning includes choosing the files. */
  private void planning(long partitions) {
    String table = Bench.name(bench.newFolder());
    bench
        .layout()
        .sql(
            "CREATE TABLE %s (id BIGINT) USING delta PARTITIONED BY (days(_PARTITIONTIME))"
                .formatted(table));
    addEmptyFiles(table, partitions);
    String query = "SELECT id FROM " + table + " WHERE %s = '2000-01-02'";
    report(
        String.format(Locale.ROOT, "Plan one day of %,d partitions", partitions),
        () -> bench.stock().sql(query.formatted("layout_date")).queryExecution().executedPlan(),
        () ->
            bench.layout().sql(query.formatted("_PARTITIONTIME")).queryExecution().executedPlan());
  }

  /** Planning reads only the log, so the files need not exist. */
  private void addEmptyFiles(String table, long partitions) {
    List<Action> files = new ArrayList<>();
    for (long i = 0; i < partitions; i++) {
      files.add(
          Action.fromJson(
              "{\"add\":{\"path\":\"layout_date=%1$s/f.parquet\",\"partitionValues\":{\"layout_date\":\"%1$s\"},\"size\":1000,\"modificationTime\":0,\"dataChange\":true}}"
                  .formatted(LocalDate.of(2000, 1, 1).plusDays(i))));
    }
    TableRef.named(bench.layout(), table)
        .startTransaction()
        .commit(Scala.seq(files), DeltaOperations.ManualUpdate$.MODULE$);
  }

  private void compare(String work, String stockSql, String ourSql) {
    if (!bench
        .stock()
        .sql(stockSql)
        .collectAsList()
        .equals(bench.layout().sql(ourSql).collectAsList())) {
      throw new IllegalStateException("The results differ: " + work);
    }
    report(
        work,
        () -> bench.stock().sql(stockSql).collect(),
        () -> bench.layout().sql(ourSql).collect());
  }

  /** Takes turns at going first, after a third as many runs again to warm up. */
  private static void report(String work, Runnable stock, Runnable ours) {
    double[][] seconds = new double[2][PAIRS];
    for (int pair = -PAIRS / 3; pair < PAIRS; pair++) {
      for (int turn = 0; turn < 2; turn++) {
        int side = Math.floorMod(pair + turn, 2);
        seconds[side][Math.max(pair, 0)] = Timing.seconds(side == 0 ? stock : ours);
      }
    }
    Timing.report(
        work,
        "stock Delta",
        Timing.median(seconds[0]) * 1000,
        Timing.median(seconds[1]) * 1000,
        "ms");
  }
}
