package io.deltalayout.benchmarks;

import io.delta.tables.DeltaTable;
import io.deltalayout.spark.DeltaLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * Everyday work through SQL, DataFrames and Java, on tables of several shapes, beside stock Delta.
 */
public final class BreadthBenchmark {
  private static final String FEW = "event_id % 4800 = 0";

  /** Work on a copy of {@code source}. */
  private interface Action {
    void run(SparkSession spark, Path table, Path source);
  }

  private record Work(String name, Action stock, Action ours) {
    Work(String name, Action both) {
      this(name, both, both);
    }
  }

  private static final List<Work> WORK =
      List.of(
          new Work(
              "UPDATE in SQL",
              (spark, table, source) ->
                  spark.sql("UPDATE %s SET price = 0 WHERE %s".formatted(Bench.name(table), FEW))),
          new Work("DeltaTable.delete", (spark, table, source) -> open(spark, table).delete(FEW)),
          new Work(
              "DeltaTable.merge",
              (spark, table, source) ->
                  open(spark, table)
                      .as("t")
                      .merge(
                          spark.table(Bench.name(source)).where(FEW).as("s"),
                          "t.event_id = s.event_id")
                      .whenMatched()
                      .updateAll()
                      .whenNotMatched()
                      .insertAll()
                      .execute()),
          new Work(
              "DataFrame overwrite",
              (spark, table, source) ->
                  spark
                      .table(Bench.name(source))
                      .write()
                      .format("delta")
                      .mode("overwrite")
                      .save(table.toString())),
          new Work(
              "OPTIMIZE in Java",
              (spark, table, source) -> open(spark, table).optimize().executeCompaction().collect(),
              (spark, table, source) ->
                  DeltaLayout.forPath(spark, table.toString()).optimize().execute()));

  private BreadthBenchmark() {}

  private static DeltaTable open(SparkSession spark, Path table) {
    return DeltaTable.forPath(spark, table.toString());
  }

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      Path warmUp = CompactionBenchmark.twoDays(bench);
      for (Work work : WORK) {
        work.stock().run(bench.stock(), bench.copyOf(warmUp), warmUp);
        work.ours().run(bench.layout(), bench.copyOf(warmUp), warmUp);
      }
      Timing.heading("Everyday work");
      for (Workload workload :
          Workload.chosen(
              "wide", "nested", "strings", "many-files", "tiny", "variant", "tracked")) {
        Path source = workload.write(bench);
        for (Work work : WORK) {
          bench.compareOnCopies(
              workload.name() + ": " + work.name(),
              source,
              table -> work.stock().run(bench.stock(), table, source),
              table -> work.ours().run(bench.layout(), table, source));
        }
      }
    }
  }
}
