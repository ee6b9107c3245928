package io.deltalayout.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * {@code bin/delta-layout} beside a stock Spark job that does the same, both as whole processes.
 */
public final class CommandLineBenchmark {
  private static final String HEAP = "4g";

  /** In each text, {@code $t} is a copy of the workload's table and {@code $s} the table itself. */
  private record Work(String name, String stock, List<String> ours) {
    Work(String name, String stock, String ours) {
      this(name, stock, List.of("sql", "-e", ours));
    }
  }

  private static final String UPDATE = "UPDATE $t SET price = 0 WHERE event_id % 4800 = 0";
  private static final String ZORDER = "OPTIMIZE $t ZORDER BY (ts, user_id)";
  private static final List<Work> WORK =
      List.of(
          new Work("maintain", "OPTIMIZE $t", List.of("maintain", "$t")),
          new Work("Z-order", ZORDER, ZORDER),
          new Work("copy", "INSERT OVERWRITE $t SELECT * FROM $s", "COPY PARTITIONS FROM $s TO $t"),
          new Work("UPDATE", UPDATE, UPDATE));

  private CommandLineBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      Processes.output(Processes.ours("delta-layout", HEAP, "--help"));
      Timing.heading("The command line");
      for (Workload workload : Workload.chosen("wide", "nested", "strings", "many-files", "tiny")) {
        Path source = workload.write(bench);
        WORK.forEach(work -> compare(bench, workload.name() + ": " + work.name(), work, source));
      }
    }
  }

  private static void compare(Bench bench, String name, Work work, Path source) {
    bench.compareOnCopies(
        name,
        source,
        table ->
            Processes.output(Processes.peer(StockSql.class, HEAP, on(work.stock(), table, source))),
        table ->
            Processes.output(
                Processes.ours(
                    "delta-layout",
                    HEAP,
                    work.ours().stream()
                        .map(word -> on(word, table, source))
                        .toArray(String[]::new))));
  }

  private static String on(String text, Path table, Path source) {
    return text.replace("$t", Bench.name(table)).replace("$s", Bench.name(source));
  }

  /** The peer. */
  public static final class StockSql {
    private StockSql() {}

    public static void main(String[] arguments) {
      SparkSession spark = Bench.stockAlone();
      spark.sql(arguments[0]).show();
      spark.stop();
    }
  }
}
