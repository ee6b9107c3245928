package io.deltalayout.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Compaction and Z-order on tables unlike the reference workload, beside stock Delta. {@code
 * -Dworkloads=wide,nested} runs only some; {@code -Dflights=FILE} adds the nycflights13 data.
 */
public final class OptimizeWorkloadsBenchmark {
  private OptimizeWorkloadsBenchmark() {}

  public static void main(String[] args) throws IOException {

    try (Bench bench = Bench.open()) {
      Path warmUp = CompactionBenchmark.twoDays(bench);
      long target = Events.REFERENCE.targetFileBytes();
      for (int round = 0; round < 2; round++) {
        for (DeltaContender contender :
            List.of(
                DeltaContender.ours(bench, warmUp, target),
                DeltaContender.stock("Delta", bench, warmUp, target))) {
          contender.zorderBy("ts, user_id, campaign_id").optimize();
        }
      }
      Timing.heading("OPTIMIZE on other workloads");
      Workload.chosen(
              "wide",
              "nested",
              "zstd",
              "int64",
              "many-files",
              "late",
              "tracked",
              "flights",
              "large")
          .forEach(workload -> measure(bench, workload));
    }
  }

  private static void measure(Bench bench, Workload workload) {
    Path table = workload.write(bench);
    for (boolean zorder : List.of(false, true)) {
      DeltaContender stock = DeltaContender.stock("Delta", bench, table, workload.targetBytes());
      DeltaContender ours = DeltaContender.ours(bench, table, workload.targetBytes());
      for (DeltaContender contender : List.of(stock, ours)) {
        workload.settings().entrySet().stream()
            .filter(setting -> setting.getKey().startsWith("spark.sql.parquet."))
            .forEach(setting -> contender.with(setting.getKey(), setting.getValue()));
        if (zorder) {
          contender.zorderBy(workload.columns());
        }
      }
      String work = workload.name() + (zorder ? ": Z-order" : ": compaction");
      Timing.report(work, "Delta", stock.time(), ours.time(), "s");
      Timing.report(
          work + ", read for a day",
          "Delta",
          stock.read(workload.day()).megabytes(),
          ours.read(workload.day()).megabytes(),
          "MB");
      ours.requireSameRowsAs(stock);
    }
  }
}
