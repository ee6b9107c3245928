package io.deltalayout.benchmarks;

import static org.apache.spark.sql.functions.expr;

import io.deltalayout.cluster.TimeRange;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;

/**
 * A year of flights, appended on the day they left and corrected weekly by MERGE, under four ways
 * of keeping a table. Delayed flights are the late rows. {@code -Dscale} shortens the year, and
 * {@code -Dchart=FILE} draws it.
 */
public final class YearBenchmark {
  private static final int WEEKS = (int) Math.max(1, Math.round(52 * Math.min(Bench.SCALE, 1)));
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long FIRST_DAY = LocalDate.of(2013, 1, 1).toEpochDay();

  /** About what one day's flights take. */
  private static final long TARGET_FILE_BYTES = 40 * ByteSize.KB;

  private enum Upkeep {
    OURS("Delta Layout"),
    DAILY_PARTITIONS("Delta, daily partitions"),
    NONE("Delta"),
    WEEKLY_OPTIMIZE("Delta, weekly OPTIMIZE");

    private final String label;

    Upkeep(String label) {
      this.label = label;
    }
  }

  /**
   * The table at the end of a week.
   *
   * @param dayBytes what a one-day query scans, as the mean over the days so far
   */
  private record Week(
      long version, double dayBytes, int files, long appendedBytes, long rewrittenBytes) {}

  private final Bench bench;
  private final Dataset<Row> flights;
  private final Map<Integer, List<Row>> byArrival;

  private YearBenchmark(Bench bench, Path data) {
    this.bench = bench;
    this.flights =
        bench
            .stock()
            .read()
            .parquet(data.toString())
            .withColumn("id", expr("monotonically_increasing_id()"));
    this.byArrival =
        flights.collectAsList().stream().collect(Collectors.groupingBy(YearBenchmark::arrival));
  }

  public static void main(String[] args) throws IOException {
    Path data = Path.of(System.getProperty("project.root"), "../shared/data/nycflights13.parquet");
    if (!Files.exists(data)) {
      System.out.println("Skipped: there is no ../shared beside the checkout");
      return;
    }
    // Thousands of tiny statements would otherwise spend their time compiling the same code.
    System.setProperty("spark.sql.codegen.cache.maxEntries", "4000");
    System.setProperty("spark.sql.artifact.isolation.enabled", "false");
    Pattern chosen = Pattern.compile(System.getProperty("work", ""));
    Map<String, List<Week>> years = new LinkedHashMap<>();
    try (Bench bench = Bench.open()) {
      YearBenchmark benchmark = new YearBenchmark(bench, data);
      List<Path> tables = new ArrayList<>();
      System.out.printf(
          Locale.ROOT,
          "%n### After %d weeks%n%n| Upkeep | A day reads | Files | Rewritten | Rewritten / appended |%n|---|--:|--:|--:|--:|%n",
          WEEKS);
      for (Upkeep upkeep : Upkeep.values()) {
        if (chosen.matcher(upkeep.label).find()) {
          Path table = bench.newFolder();
          years.put(upkeep.label, benchmark.simulate(upkeep, table));
          tables.add(table);
          print(upkeep.label, years.get(upkeep.label).get(WEEKS - 1));
        }
      }
      tables.forEach(table -> bench.requireSameRows(table, tables.get(0)));
    }
    chart(years).save();
  }

  /** Days since the first. A cancelled flight has no time, and arrives on its date. */
  private static int arrival(Row flight) {
    java.sql.Timestamp departed = flight.getAs("departed_at");
    long day =
        departed == null
            ? flight.<java.sql.Date>getAs("flight_date").toLocalDate().toEpochDay()
            : LocalDate.ofInstant(departed.toInstant(), ZoneOffset.UTC).toEpochDay();
    return (int) (day - FIRST_DAY);
  }

  private List<Week> simulate(Upkeep upkeep, Path table) {
    SparkSession spark = upkeep == Upkeep.OURS ? bench.layout() : bench.stock();
    String name = Bench.name(table);
    spark.conf().set("spark.databricks.delta.optimize.maxFileSize", TARGET_FILE_BYTES);
    rows(spark, List.of()).createOrReplaceTempView("no_flights");
    spark.sql(
        "CREATE TABLE %s USING delta %s TBLPROPERTIES (delta.checkpointInterval = 25 %s) AS TABLE no_flights"
            .formatted(
                name,
                upkeep == Upkeep.DAILY_PARTITIONS ? "PARTITIONED BY (day)" : "",
                upkeep == Upkeep.OURS
                    ? ", layout.autoOptimize = true, layout.zorderBy = 'scheduled_at', layout.targetFileSize = "
                        + TARGET_FILE_BYTES
                    : ""));
    List<Week> weeks = new ArrayList<>();
    Week week = new Week(0, 0, 0, 0, 0);
    for (int days = 1; days <= 7 * WEEKS; days++) {
      rows(spark, arrivals(days - 1, days))
          .write()
          .format("delta")
          .mode("append")
          .save(table.toString());
      if (days % 7 == 0) {
        correct(spark, name, days);
        if (upkeep == Upkeep.WEEKLY_OPTIMIZE) {
          spark.sql("OPTIMIZE " + name);
        }
        week = measure(spark, table, days, week);
        weeks.add(week);
      }
    }
    return weeks;
  }

  private List<Row> arrivals(int from, int until) {
    return IntStream.range(from, until)
        .mapToObj(day -> byArrival.getOrDefault(day, List.of()))
        .flatMap(List::stream)
        .toList();
  }

  private Dataset<Row> rows(SparkSession spark, List<Row> rows) {
    return spark
        .createDataFrame(rows, flights.schema())
        .withColumn("day", expr("date(scheduled_at)"))
        .coalesce(1);
  }

  /** Corrects one in a hundred of the last two weeks' flights. */
  private void correct(SparkSession spark, String table, int days) {
    List<Row> wrong =
        arrivals(days - 14, days).stream()
            .filter(row -> (row.<Long>getAs("id") + days) % 100 == 0)
            .toList();
    rows(spark, wrong)
        .withColumn("arr_delay", expr("arr_delay + 1"))
        .createOrReplaceTempView("corrections");
    spark.sql(
        "MERGE INTO %s t USING corrections c ON t.id = c.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            .formatted(table));
  }

  private static Week measure(SparkSession spark, Path folder, int days, Week before) {
    TableRef table = TableRef.at(spark, folder.toString());
    Snapshot snapshot = table.snapshot();
    TableColumn time = table.describe(snapshot).schema().find("scheduled_at").orElseThrow();
    StatsReader reader = new StatsReader(List.of(time));
    List<LiveFile> files = LiveFiles.list(table.spark(), snapshot, List.of());
    double scanned = 0;
    for (LiveFile live : files) {
      scanned +=
          TimeRange.of(reader.read(live.file()).columns().get(0))
              .map(range -> range.max() / MICROS_PER_DAY - range.min() / MICROS_PER_DAY + 1)
              .map(daysCovered -> daysCovered * live.file().bytes())
              .orElse(0L);
    }
    long appended = before.appendedBytes();
    long rewritten = before.rewrittenBytes();
    for (long version = before.version() + 1; version <= snapshot.version(); version++) {
      Path commit = folder.resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", version));
      List<Action> actions =
          Scala.unchecked(() -> Files.readAllLines(commit)).stream().map(Action::fromJson).toList();
      long bytes =
          actions.stream()
              .mapToLong(action -> action instanceof AddFile file ? file.size() : 0)
              .sum();
      if (((CommitInfo) actions.get(0)).operation().equals("WRITE")) {
        appended += bytes;
      } else {
        rewritten += bytes;
      }
    }
    return new Week(snapshot.version(), scanned / days, files.size(), appended, rewritten);
  }

  private static void print(String upkeep, Week end) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %d | %s | %.1f |%n",
        upkeep,
        ByteSize.format((long) end.dayBytes()),
        end.files(),
        ByteSize.format(end.rewrittenBytes()),
        (double) end.rewrittenBytes() / end.appendedBytes());
  }

  private static LineChart<Week> chart(Map<String, List<Week>> years) {
    return new LineChart<>(years, "week")
        .panel("KB read by a one-day query", week -> week.dayBytes() / ByteSize.KB)
        .panel("Files", Week::files)
        .panel("MB rewritten so far", week -> (double) week.rewrittenBytes() / ByteSize.MB);
  }
}
