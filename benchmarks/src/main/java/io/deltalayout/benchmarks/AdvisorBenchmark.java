package io.deltalayout.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.sql.functions;

/**
 * The advisor's full report in a 1 GB heap, beside a Spark job that only sums each partition's
 * size. Both are timed as whole processes, from start to exit.
 */
public final class AdvisorBenchmark {
  private static final Path BIN = Path.of(System.getProperty("project.root"), "bin");
  private static final int SMALL_TABLE_FILES = 120;
  private static final int MOST_DAYS = 1_000;

  private AdvisorBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    try (Bench bench = Bench.open()) {
      output(advise("--help"));
      Timing.heading("Advisor");
      for (int files : new int[] {(int) Math.round(1_000_000 * Bench.SCALE), SMALL_TABLE_FILES}) {
        compare(files, EventLog.write(bench, files, MOST_DAYS));
      }
    }
  }

  private static void compare(int files, Path table) throws IOException {
    List<String> printed = new ArrayList<>();
    double spark = Timing.median(() -> sparkSizes(table), job -> printed.add(output(job)));
    String sums = printed.get(0).strip();
    double ours =
        Timing.median(
            () -> advise(table.toString(), "--format", "json"), job -> printed.add(0, output(job)));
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
    ProcessBuilder process = new ProcessBuilder(BIN.resolve("advise").toString());
    process.command().addAll(List.of(arguments));
    process.environment().put("DELTA_LAYOUT_JAVA_OPTS", "-Xmx1g");
    return process;
  }

  private static ProcessBuilder sparkSizes(Path table) {
    return new ProcessBuilder(
        "java",
        "@" + BIN.resolve("spark.jvmopts"),
        "-Xmx7g",
        "-cp",
        System.getProperty("java.class.path"),
        SparkSizes.class.getName(),
        table.toString());
  }

  private static String output(ProcessBuilder command) {
    try {
      Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(command.command().get(0) + " failed");
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The peer. It prints how many partitions, files and bytes the table has. */
  public static final class SparkSizes {
    private SparkSizes() {}

    public static void main(String[] arguments) {
      int cores = Runtime.getRuntime().availableProcessors();
      SparkSession spark =
          SparkSession.builder()
              .master("local[" + cores + "]")
              .withExtensions(new io.delta.sql.DeltaSparkSessionExtension())
              .config("spark.sql.catalog.spark_catalog", DeltaCatalog.class.getName())
              .config("spark.sql.shuffle.partitions", 2L * cores)
              .config("spark.databricks.delta.snapshotPartitions", cores)
              .config("spark.ui.enabled", "false")
              .getOrCreate();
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
