package io.deltalayout.spark.internal.write;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.optimize.OptimizeSettings;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.Snapshot;

/**
 * Runs {@link FileTask}s, one Spark task each, on tables whose files need nothing but their rows.
 */
public final class FileRewriter {
  /**
   * A shuffle takes several times the work of one task, so it needs this many idle cores to win.
   */
  private static final int CORES_THAT_REPAY_A_SHUFFLE = 8;

  private static final int FILES_THAT_REPAY_A_SHUFFLE = 16;

  private final SparkSession spark;

  private final TableState table;
  private final WriteRules rules;

  public FileRewriter(SparkSession spark, Snapshot snapshot, TableState table) {
    this.spark = spark;

    this.table = table;
    this.rules = new WriteRules(spark, snapshot, table);
  }

  /** The results in the groups' order. */
  public List<FileTask.Result> run(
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
    FileRecipe format = rules.format();
    List<TableColumn> required = rules.columnsFilledByReaders();
    long memoryLimit = new OptimizeSettings(spark).taskMemoryBytes();
    int knownCores =
        context.isLocal()
            ? context.defaultParallelism()
            : context.getConf().getInt("spark.executor.cores", 0);
    return StorageJob.run(
        spark,
        rules.hadoop(),
        tasks,
        (task, shared) ->
            task.run(format, required, shared, Math.min(memoryLimit, fairShare(knownCores))));
  }

  private static long fairShare(int knownCores) {
    int cores = knownCores > 0 ? knownCores : Runtime.getRuntime().availableProcessors();
    return TaskWorkspace.fairShareBytes(Math.max(1, cores / TaskContext.get().cpus()));
  }

  private boolean suitsTable() {
    // Files are matched to the schema by name here, which in this mode may mean nothing.
    return rules.allowOurEncoder(Set.of())
        && !"id".equalsIgnoreCase(table.properties().get("delta.columnMapping.mode"));
  }
}
