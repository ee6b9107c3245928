package io.deltalayout.benchmarks;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Replaces a table's partitions from a staging table, by our copy and by stock Delta.
 *
 * <p>{@code -Dparts=tiny,many,reference,merge} chooses what to run. {@code -Dstaging=FOLDER} keeps
 * the reference rows between runs of one scale.
 */
final class CopyBenchmark {
  private static final List<String> PARTS =
      List.of(System.getProperty("parts", "tiny,many,reference,merge").split(",", -1));
  private static final String LINK = "spark.deltalayout.copy.link.enabled";
  private static final int SMALL_ROWS = 100;

  private final Bench bench;
  private final String work;
  private final Path staging;
  private final Path target;
  private final Row expected;

  /** The target starts with the staging table's rows, so that each is replaced or matched. */
  private CopyBenchmark(Bench bench, String work, Path staging) {
    this.bench = bench;
    this.work = work;
    this.staging = staging;
    this.target = bench.copyOf(staging);
    this.expected = digest(staging);
  }

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      CopyBenchmark tiny = small(bench, 1);
      for (int round = 0; round < Timing.RUNS; round++) {
        tiny.warmUp();
      }
      Timing.heading("Replace partitions from a staging table");
      if (PARTS.contains("tiny")) {
        tiny.compare();
      }
      if (PARTS.contains("many")) {
        small(bench, Math.max(10, Math.round(1000 * Math.min(1, Bench.SCALE)))).compare();
      }
      if (PARTS.contains("reference")) {
        reference(bench).compareAll();
      }
    }
  }

  private static CopyBenchmark small(Bench bench, long partitions) {
    Path staging = bench.newFolder();
    write(
        new Events(SMALL_ROWS * partitions).days(bench.stock(), 0, 1).coalesce(1),
        SMALL_ROWS,
        staging);
    return new CopyBenchmark(bench, "%s x %s rows".formatted(partitions, SMALL_ROWS), staging);
  }

  private static CopyBenchmark reference(Bench bench) {
    Events events = Events.REFERENCE;
    Path staging =
        Path.of(System.getProperty("staging", bench.newFolder().toString())).toAbsolutePath();
    if (!Files.exists(staging)) {
      write(events.days(bench.stock(), 0, Events.DAYS), events.rowsPerDay(), staging);
    }
    return new CopyBenchmark(
        bench, "%s x %s rows".formatted(Events.DAYS, events.rowsPerDay()), staging);
  }

  private static void write(Dataset<Row> events, long rowsPerPartition, Path table) {
    String day = "date_add(DATE '2024-01-01', int(event_id div %s))".formatted(rowsPerPartition);
    events
        .withColumn("day", functions.expr(day))
        .write()
        .format("delta")
        .partitionBy("day")
        .save(table.toString());
  }

  private void warmUp() {
    time(this::copy, 1);
    time((from, to) -> replaceWhere(bench.layout(), from, to), 1);
    time((from, to) -> replaceWhere(bench.stock(), from, to), 1);
  }

  /** Seconds for stock Delta's overwrite and for our links. */
  private record Baseline(double replaceWhere, double link) {}

  private Baseline compare() {
    double link = time(this::copy, Timing.RUNS);
    double automatic = time((from, to) -> replaceWhere(bench.layout(), from, to), Timing.RUNS);
    double stock = time((from, to) -> replaceWhere(bench.stock(), from, to), Timing.RUNS);
    Timing.report(work + ", COPY by link", "replaceWhere", stock, link, "s");
    Timing.report(work + ", automatic copy", "replaceWhere", stock, automatic, "s");
    return new Baseline(stock, link);
  }

  private void compareAll() {
    Baseline baseline = compare();
    bench.layout().conf().set(LINK, false);
    Timing.report(
        work + ", COPY by bytes",
        "replaceWhere",
        baseline.replaceWhere(),
        time(this::copy, Timing.RUNS),
        "s");
    if (PARTS.contains("merge")) {
      Timing.report(
          work + ", COPY by link",
          "MERGE by key, one run",
          time(this::merge, 1),
          baseline.link(),
          "s");
    }
  }

  /** Each run gets tables that Delta has not seen, as a job's first statement does. */
  private double time(BiConsumer<Path, Path> replace, int runs) {
    double[] seconds = new double[runs];
    for (int run = 0; run < runs; run++) {
      Path from = bench.copyOf(staging);
      Path to = bench.copyOf(target);
      seconds[run] = Timing.seconds(() -> replace.accept(from, to));
      if (run == 0) {
        requireReplaced(to);
      }
      Bench.delete(from);
      Bench.delete(to);
    }
    return Timing.median(seconds);
  }

  private void requireReplaced(Path table) {
    boolean keepsOldFile =
        Stream.of(bench.stock().table(Bench.name(table)).inputFiles())
            .anyMatch(
                file -> Files.exists(target.resolve(table.relativize(Path.of(URI.create(file))))));
    if (keepsOldFile || !digest(table).equals(expected)) {
      throw new IllegalStateException(table + " does not hold new files with the staging rows");
    }
  }

  /** Past the reference size, hashing every column would take most of the run. */
  private Row digest(Path table) {
    Dataset<Row> rows = bench.stock().table(Bench.name(table));
    return Bench.digest(Bench.SCALE > 1 ? rows.select("event_id", "day") : rows);
  }

  private void copy(Path from, Path to) {
    bench
        .layout()
        .sql("COPY PARTITIONS FROM %s TO %s".formatted(Bench.name(from), Bench.name(to)))
        .collect();
  }

  private static void replaceWhere(SparkSession spark, Path from, Path to) {
    spark
        .table(Bench.name(from))
        .write()
        .format("delta")
        .mode("overwrite")
        .option("replaceWhere", "day >= DATE '2024-01-01'")
        .save(to.toString());
  }

  private void merge(Path from, Path to) {
    bench
        .stock()
        .sql(
            ("MERGE INTO %s t USING %s s ON t.day = s.day AND t.event_id = s.event_id"
                    + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")
                .formatted(Bench.name(to), Bench.name(from)));
  }
}
