package io.deltalayout.benchmarks;

import java.io.IOException;
import java.nio.file.Path;

/** {@code OPTIMIZE t} on the reference workload, beside stock Delta. */
public final class CompactionBenchmark {
  static final String ONE_DAY = "ts >= TIMESTAMP'2024-01-15' AND ts < TIMESTAMP'2024-01-16'";

  private CompactionBenchmark() {}

  public static void main(String[] args) throws IOException {
    try (Bench bench = Bench.open()) {
      long target = Events.REFERENCE.targetFileBytes();
      Path table = Events.REFERENCE.table(bench);
      // On the table itself: a smaller one has no checkpoint, and would leave that code cold.
      DeltaContender.stock("Delta", bench, table, target).optimize();
      DeltaContender.ours(bench, table, target).optimize();

      DeltaContender stock = DeltaContender.stock("Delta", bench, table, target);
      DeltaContender ours = DeltaContender.ours(bench, table, target);
      double before = ours.megabytesOfFiles(ONE_DAY);
      Timing.heading("Compaction");
      Timing.report("OPTIMIZE", "Delta", stock.time(), ours.time(), "s");
      ours.requireSameRowsAs(stock);
      String work = "Files that one day reads afterwards";
      double after = ours.megabytesOfFiles(ONE_DAY);
      Timing.report(work, "Delta", stock.megabytesOfFiles(ONE_DAY), after, "MB");
      Timing.report(work, "no OPTIMIZE", before, after, "MB");
    }
  }

  /** A table to warm the JVM on. */
  static Path twoDays(Bench bench) {
    Path table = bench.newFolder();
    Events.REFERENCE.append(bench.stock(), table, 0);
    Events.REFERENCE.append(bench.stock(), table, 1);
    return table;
  }
}
