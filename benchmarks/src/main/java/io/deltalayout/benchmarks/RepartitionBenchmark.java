package io.deltalayout.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A change to daily partitions, beside stock Delta's {@code REPLACE TABLE}. */
public final class RepartitionBenchmark {
  private static final String OURS = "ALTER TABLE %s PARTITIONED BY (days(ts))";
  private static final String STOCK =
      "REPLACE TABLE %1$s USING delta PARTITIONED BY (day) AS SELECT *, date(ts) AS day FROM %1$s";

  private RepartitionBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      Consumer<Path> stock = table -> bench.stock().sql(STOCK.formatted(Bench.name(table)));
      Consumer<Path> ours = table -> bench.layout().sql(OURS.formatted(Bench.name(table)));
      Path warmUp = scattered(bench, CompactionBenchmark.twoDays(bench), 8);
      stock.accept(bench.copyOf(warmUp));
      ours.accept(bench.copyOf(warmUp));
      Path table = Events.REFERENCE.table(bench);
      Timing.heading("Change to daily partitions");
      bench.compareOnCopies("As loaded", table, stock, ours);
      bench.compareOnCopies("Every file holds every day", scattered(bench, table, 40), stock, ours);
    }
  }

  /** The same rows with no order in time, as a stock MERGE leaves them. */
  private static Path scattered(Bench bench, Path table, int files) {
    Path copy = bench.newFolder();
    bench
        .stock()
        .table(Bench.name(table))
        .repartition(files)
        .write()
        .format("delta")
        .save(copy.toString());
    return copy;
  }
}
