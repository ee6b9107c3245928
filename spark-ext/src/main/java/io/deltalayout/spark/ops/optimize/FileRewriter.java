package io.deltalayout.spark.ops.optimize;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.parquet.StatsFormat;
import io.deltalayout.parquet.TableFormat;
import io.deltalayout.spark.delta.LiveFile;
import io.deltalayout.spark.delta.Scala;
import io.deltalayout.spark.delta.StorageJob;
import io.deltalayout.spark.shim.DeltaShim;
import io.deltalayout.table.Column;
import io.deltalayout.table.TableInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Runs {@link FileTask}s, one Spark task each, on tables whose files need nothing but their rows.
 */
final class FileRewriter {
  /** The features that ask nothing of a rewritten file. Any other leaves it to Delta's writer. */
  private static final Set<String> HARMLESS_FEATURES =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "identityColumns",
          "inCommitTimestamp",
          "invariants",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantType",
          "variantType-preview");

  /** Parquet settings that only its own writer honours. */
  private static final String WRITER_SETTINGS =
      "^parquet\\.(crypto\\.factory|encryption|bloom\\.filter\\.(enabled|expected))";

  /**
   * A shuffle takes several times the work of one task, so it needs this many idle cores to win.
   */
  private static final int CORES_THAT_REPAY_A_SHUFFLE = 8;

  private static final int FILES_THAT_REPAY_A_SHUFFLE = 16;

  private final SparkSession spark;
  private final Snapshot snapshot;
  private final TableInfo table;
  private final Configuration hadoop;

  FileRewriter(SparkSession spark, Snapshot snapshot, TableInfo table) {
    this.spark = spark;
    this.snapshot = snapshot;
    this.table = table;
    this.hadoop = snapshot.deltaLog().newDeltaHadoopConf();
    table.properties().forEach(hadoop::set);
  }

  /** The results in the groups' order. */
  List<FileTask.Result> run(
      Goal goal, List<RewriteGroup> groups, Function<RewriteGroup, List<LiveFile>> inputs) {
    List<FileTask.Result> results =
        new ArrayList<>(Collections.nCopies(groups.size(), FileTask.Result.DECLINED));
    int cores = spark.sparkContext().defaultParallelism();
    boolean hasIdleCores = cores > CORES_THAT_REPAY_A_SHUFFLE * groups.size();
    // The largest first, so that the job does not end waiting for one of them.
    List<Integer> tried =
        IntStream.range(0, suitsTable() ? groups.size() : 0)
            .filter(
                i -> !hasIdleCores || groups.get(i).outputFiles(goal) < FILES_THAT_REPAY_A_SHUFFLE)
            .boxed()
            .sorted(Comparator.comparingLong(i -> -groups.get(i).bytes()))
            .toList();
    if (!tried.isEmpty()) {
      List<FileTask.Result> done =
          runTasks(
              tried.stream()
                  .map(groups::get)
                  .map(group -> FileTask.of(table, inputs.apply(group), CurveSpec.of(goal, group)))
                  .toList());
      IntStream.range(0, tried.size()).forEach(i -> results.set(tried.get(i), done.get(i)));
    }
    return results;
  }

  private List<FileTask.Result> runTasks(List<FileTask> tasks) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    TableFormat format = format();
    long memoryLimit = new OptimizeSettings(spark).taskMemoryBytes();
    int knownCores =
        context.isLocal()
            ? context.defaultParallelism()
            : context.getConf().getInt("spark.executor.cores", 0);
    return StorageJob.run(
        spark,
        hadoop,
        tasks,
        (task, shared) -> task.run(format, shared, Math.min(memoryLimit, fairShare(knownCores))));
  }

  private static long fairShare(int knownCores) {
    int cores = knownCores > 0 ? knownCores : Runtime.getRuntime().availableProcessors();
    return TaskWorkspace.fairShareBytes(Math.max(1, cores / TaskContext.get().cpus()));
  }

  private boolean suitsTable() {
    OptimizeSettings settings = new OptimizeSettings(spark);
    return HARMLESS_FEATURES.containsAll(table.features())
        // Files are matched to the schema by name here, which in this mode may mean nothing.
        && !"id".equalsIgnoreCase(table.properties().get("delta.columnMapping.mode"))
        && hadoop.getValByRegex(WRITER_SETTINGS).isEmpty()
        && settings
            .explicit(SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key())
            .orElse("TIMESTAMP_MICROS")
            .equalsIgnoreCase("TIMESTAMP_MICROS")
        && Stream.of(SQLConf.PARQUET_REBASE_MODE_IN_READ(), SQLConf.PARQUET_REBASE_MODE_IN_WRITE())
            .noneMatch(mode -> settings.explicit(mode.key()).orElse("").equalsIgnoreCase("LEGACY"));
  }

  private TableFormat format() {
    boolean collects =
        Boolean.parseBoolean(spark.conf().get(DeltaSQLConf.DELTA_COLLECT_STATS().key()));
    StatsFormat stats =
        new StatsFormat(
            collects ? columnsWithStats(snapshot, table) : List.of(),
            Math.max(0, DeltaShim.statsPrefixLength(spark, snapshot)),
            table.features().contains("deletionVectors"));
    String codec =
        new ParquetOptions(Scala.map(Map.<String, String>of()), spark.sessionState().conf())
            .compressionCodecClassName();
    return new TableFormat(table.schema(), stats, codec);
  }

  static List<Column> columnsWithStats(Snapshot snapshot, TableInfo table) {
    Set<List<String>> paths =
        io.deltalayout.table.Schema.parse(snapshot.statCollectionLogicalSchema().json(), false)
            .columns()
            .stream()
            .map(Column::path)
            .collect(Collectors.toSet());
    return table.dataColumns().stream().filter(column -> paths.contains(column.path())).toList();
  }
}
