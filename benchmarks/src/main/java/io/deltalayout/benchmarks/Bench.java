package io.deltalayout.benchmarks;

import io.delta.sql.DeltaSparkSessionExtension;
import io.deltalayout.spark.LayoutCatalog;
import io.deltalayout.spark.LayoutExtensions;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** One JVM with a session of ours and one of stock Delta, and a scratch folder that they share. */
final class Bench implements AutoCloseable {
  /** 1 is the reference workload. */
  static final double SCALE = Double.parseDouble(System.getProperty("scale", "1"));

  private final Path scratch;
  private final SparkSession layout;
  private final SparkSession stock;
  private int folders;

  private Bench(Path scratch) {
    this.scratch = scratch;
    this.layout = start(LayoutCatalog.class, new LayoutExtensions());
    this.stock = start(DeltaCatalog.class, new DeltaSparkSessionExtension());
  }

  static Bench open() throws IOException {
    return new Bench(Files.createTempDirectory("delta-layout-benchmark"));
  }

  /** Another session on the same Spark, for a further peer. */
  SparkSession start(Class<?> catalog, Function1<SparkSessionExtensions, BoxedUnit> extensions) {
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    return builder(catalog, extensions)
        .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
        .getOrCreate();
  }

  /** For a peer that runs in a process of its own. */
  static SparkSession stockAlone() {
    return builder(DeltaCatalog.class, new DeltaSparkSessionExtension()).getOrCreate();
  }

  private static SparkSession.Builder builder(
      Class<?> catalog, Function1<SparkSessionExtensions, BoxedUnit> extensions) {
    int cores = Runtime.getRuntime().availableProcessors();
    return SparkSession.builder()
        .master("local[" + cores + "]")
        .withExtensions(extensions)
        .config("spark.sql.catalog.spark_catalog", catalog.getName())
        .config("spark.sql.session.timeZone", "UTC")
        // The defaults of 200 and 50 suit a cluster, and here would only slow the peers down.
        .config("spark.sql.shuffle.partitions", 2L * cores)
        .config("spark.databricks.delta.snapshotPartitions", cores)
        .config("spark.hadoop.parquet.hadoop.vectored.io.enabled", "false")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.legacy.allowHashOnMapType", "true");
  }

  /** Also makes the session the active one, which is where Delta looks for its settings. */
  SparkSession layout() {
    SparkSession.setActiveSession(layout);
    return layout;
  }

  SparkSession stock() {
    SparkSession.setActiveSession(stock);
    return stock;
  }

  Path newFolder() {
    return scratch.resolve("t" + ++folders);
  }

  /** An independent copy of a table. Delta never changes a file, so hard links are enough. */
  Path copyOf(Path table) {
    Path copy = newFolder();
    try (Stream<Path> walk = Files.walk(table)) {
      for (Path source : walk.toList()) {
        Path target = copy.resolve(table.relativize(source));
        if (Files.isDirectory(source)) {
          Files.createDirectories(target);
        } else {
          Files.createLink(target, source);
        }
      }
      return copy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Times stock's work and ours in turns, each on a fresh copy, and checks that they agree. */
  void compareOnCopies(String work, Path source, Consumer<Path> stocks, Consumer<Path> ours) {
    double[] stockSeconds = new double[Timing.RUNS];
    double[] ourSeconds = new double[Timing.RUNS];
    for (int run = 0; run < Timing.RUNS; run++) {
      Path stockTable = copyOf(source);
      Path ourTable = copyOf(source);
      stockSeconds[run] = Timing.seconds(() -> stocks.accept(stockTable));
      ourSeconds[run] = Timing.seconds(() -> ours.accept(ourTable));
      if (run == 0) {
        requireSameRows(ourTable, stockTable);
      }
      delete(stockTable);
      delete(ourTable);
    }
    Timing.report(work, "Delta", Timing.median(stockSeconds), Timing.median(ourSeconds), "s");
  }

  static void delete(Path folder) {
    FileUtils.deleteQuietly(folder.toFile());
  }

  static String name(Path table) {
    return SqlText.ofPath(table.toString());
  }

  /** Fails the run unless stock Delta reads the same rows from both tables. */
  void requireSameRows(Path ours, Path peers) {
    List<Row> digests =
        Stream.of(ours, peers).map(table -> digest(stock().table(name(table)))).toList();
    if (!digests.get(0).equals(digests.get(1))) {
      throw new IllegalStateException("The results differ in count or hash: " + digests);
    }
  }

  static Row digest(Dataset<Row> rows) {
    // Spark hashes no variant.
    String columns =
        Stream.of(rows.schema().fields())
            .map(
                field ->
                    (field.dataType().sql().equals("VARIANT") ? "to_json(%s)" : "%s")
                        .formatted(SqlText.identifier(field.name())))
            .collect(Collectors.joining(", "));
    return rows.selectExpr("count(*)", "sum(hash(" + columns + "))").first();
  }

  @Override
  public void close() {
    layout.stop();
    delete(scratch);
  }
}
