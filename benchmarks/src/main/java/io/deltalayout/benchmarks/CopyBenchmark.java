package io.deltalayout.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Replaces a table's partitions from a staging table, by COPY PARTITIONS and by stock Delta.
 *
 * <p>{@code -Dparts=reference,merge,many,tiny} chooses what to run.
 */
final class CopyBenchmark {
  private static final List<String> PARTS =
      List.of(System.getProperty("parts", "reference,merge,many,tiny").split(",", -1));
  private static final String ALL_DAYS = "day >= DATE '2000-01-01'";
  private static final String LINK = "spark.deltalayout.copy.link.enabled";

  private final Bench bench;
  private final Path staging;
  private final Path target;

  private CopyBenchmark(Bench bench, Path staging, Path target) {
    this.bench = bench;
    this.staging = staging;
    this.target = target;
  }

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      // Small tables first: they also warm the JVM for the large one.
      CopyBenchmark tiny = of(bench, new Events(100).days(bench.stock(), 0, 1).coalesce(1), 100);
      for (int round = 0; round < Timing.RUNS; round++) {
        tiny.warmUp();
      }
      Timing.heading("Replace partitions from a staging table");
      if (PARTS.contains("tiny")) {
        tiny.compare("1 partition of 100 rows");
      }
      if (PARTS.contains("many")) {
        long partitions = Math.min(1000, Math.max(10, Math.round(1000 * Bench.SCALE)));
        of(bench, new Events(100 * partitions).days(bench.stock(), 0, 1), 100)
            .compare(partitions + " partitions of 100 rows");
      }
      if (PARTS.contains("reference")) {
        Events events = Events.REFERENCE;
        of(bench, events.days(bench.stock(), 0, Events.DAYS), events.rowsPerDay())
            .compareAll("%s days of %s rows".formatted(Events.DAYS, events.rowsPerDay()));
      }
    }
  }

  /** The target holds the same keys as the staging table, in files of its own. */
  private static CopyBenchmark of(Bench bench, Dataset<Row> events, long rowsPerPartition) {
    Path staging = bench.newFolder();
    events
        .withColumn(
            "day",
            functions.expr(
                "date_add(DATE '2024-01-01', int(event_id div %s))".formatted(rowsPerPartition)))
        .write()
        .format("delta")
        .partitionBy("day")
        .save(staging.toString());
    Path target = bench.newFolder();
    bench
        .stock()
        .table(Bench.name(staging))
        .limit(0)
        .write()
        .format("delta")
        .partitionBy("day")
        .save(target.toString());
    CopyBenchmark benchmark = new CopyBenchmark(bench, staging, target);
    benchmark.copy(staging, target);
    return benchmark;
  }

  private void warmUp() {
    time(this::copy, 1);
    time((from, to) -> replaceWhere(bench.layout(), from, to), 1);
    time((from, to) -> replaceWhere(bench.stock(), from, to), 1);
  }

  private double compare(String work) {
    double stock = time((from, to) -> replaceWhere(bench.stock(), from, to), Timing.RUNS);
    Timing.report(
        work + ": COPY by link", "replaceWhere", stock, time(this::copy, Timing.RUNS), "s");
    double automatic = time((from, to) -> replaceWhere(bench.layout(), from, to), Timing.RUNS);
    Timing.report(work + ": automatic copy", "replaceWhere", stock, automatic, "s");
    return stock;
  }

  private void compareAll(String work) {
    double stock = compare(work);
    bench.layout().conf().set(LINK, false);
    Timing.report(
        work + ": COPY by bytes", "replaceWhere", stock, time(this::copy, Timing.RUNS), "s");
    bench.layout().conf().unset(LINK);
    if (PARTS.contains("merge")) {
      double merge = time(this::merge, Timing.RUNS);
      Timing.report(
          work + ": COPY by link", "MERGE by key", merge, time(this::copy, Timing.RUNS), "s");
    }
  }

  /** Each run gets tables that Delta has not seen, as a job's first statement does. */
  private double time(BiConsumer<Path, Path> work, int runs) {
    double[] seconds = new double[runs];
    for (int run = 0; run < runs; run++) {
      Path from = bench.copyOf(staging);
      Path to = bench.copyOf(target);
      seconds[run] = Timing.seconds(() -> work.accept(from, to));
      if (run == 0) {
        bench.requireSameRows(to, staging);
      }
      Bench.delete(from);
      Bench.delete(to);
    }
    return Timing.median(seconds);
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
        .option("replaceWhere", ALL_DAYS)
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
