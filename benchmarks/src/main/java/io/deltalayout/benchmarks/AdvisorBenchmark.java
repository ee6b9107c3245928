package io.deltalayout.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.functions;

/**
 * The advisor's full report in a 1 GB heap, beside a Spark job that only sums each partition's
 * size. Both are timed as whole processes, from start to exit.
 */
public final class AdvisorBenchmark {

  private static final int SMALL_TABLE_FILES = 120;
  private static final int MOST_DAYS = 1_000;

  private AdvisorBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      Processes.output(advise("--help"));
      Timing.heading("Advisor");
      for (int files : new int[] {(int) Math.round(1_000_000 * Bench.SCALE), SMALL_TABLE_FILES}) {
        compare(files, EventLog.write(bench, files, MOST_DAYS));
      }
    }
  }

  private static void compare(int files, Path table) throws IOException {
    List<String> printed = new ArrayList<>();
    double spark =
        Timing.median(
            () -> Processes.peer(SparkSizes.class, "7g", table.toString()),
            job -> printed.add(Processes.output(job)));
    String sums = printed.get(0).strip();
    double ours =
        Timing.median(
            () -> advise(table.toString(), "--format", "json"),
            job -> printed.add(0, Processes.output(job)));
    JsonNode report = new ObjectMapper().readTree(printed.get(0)).at("/tables/0");
    String totals =
        Stream.of("partitionCount", "totalFiles", "totalBytes")
            .map(field -> report.get(field).asText())
            .collect(Collectors.joining(" "));
    if (!totals.equals(sums)) {
      throw new IllegalStateException("The advisor counts " + totals + " and Spark " + sums);
    }
    Timing.report(
        String.format(Locale.ROOT, "Full report on %,d files, in a 1 GB heap", files),
        "Spark's sizes per partition, in a 7 GB heap",
        spark,
        ours,
        "s");
  }

  private static ProcessBuilder advise(String... arguments) {
    return Processes.ours("advise", "1g", arguments);
  }

  /** The peer. It prints how many partitions, files and bytes the table has. */
  public static final class SparkSizes {
    private SparkSizes() {}

    public static void main(String[] arguments) {
      SparkSession spark = Bench.stockAlone();
      List<Row> partitions =
          DeltaLog.forTable(spark, arguments[0])
              .unsafeVolatileSnapshot()
              .allFiles()
              .groupBy("partitionValues.day")
              .agg(functions.expr("count(*)"), functions.sum("size"))
              .collectAsList();
      System.out.printf(
          Locale.ROOT,
          "%d %d %d%n",
          partitions.size(),
          partitions.stream().mapToLong(row -> row.getLong(1)).sum(),
          partitions.stream().mapToLong(row -> row.getLong(2)).sum());
      spark.stop();
    }
  }
}
