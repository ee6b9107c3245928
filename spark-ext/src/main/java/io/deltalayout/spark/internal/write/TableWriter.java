package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.Declined;
import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.parquet.OldFile;
import io.deltalayout.parquet.ParquetFiles;
import io.deltalayout.parquet.RowWriter;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.plan.FileTask;
import io.deltalayout.spark.internal.catalyst.Rdds;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.table.DataFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Makes the data files of one transaction. This is the one place that decides between our own code
 * and Delta's writer, and it records each decision for the table's history.
 */
public final class TableWriter {
  private static final String TASK_MEMORY = "spark.deltalayout.optimize.taskMemory";

  // A shuffle takes several times the work of one task, so it needs this many idle cores to win.
  private static final int CORES_THAT_REPAY_A_SHUFFLE = 8;
  private static final int FILES_THAT_REPAY_A_SHUFFLE = 16;

  private final SparkSession spark;
  private final LayoutTransaction txn;
  private final WriteRules rules;

  /** Make it once the transaction has its final metadata. */
  public TableWriter(SparkSession spark, LayoutTransaction txn) {
    this.spark = spark;
    this.txn = txn;
    this.rules = new WriteRules(spark, txn);
  }

  private record Assignment(FileTask task, Map<String, DeletionVectorDescriptor> vectors)
      implements Serializable {}

  private record Outcome(List<WrittenFile> files, @Nullable String declined)
      implements Serializable {}

  /**
   * Runs each task on an executor, and returns the files of those that we could do. The others need
   * {@link StockWriter}.
   *
   * @param live finds the tasks' files
   */
  public Map<FileTask, List<WrittenFile>> run(
      List<FileTask> tasks, Function<DataFile, LiveFile> live) {
    Map<FileTask, List<WrittenFile>> done = new HashMap<>();
    if (tasks.isEmpty() || leavesToDelta(rules.obstacle())) {
      return done;
    }
    boolean hasIdleCores =
        spark.sparkContext().defaultParallelism() > CORES_THAT_REPAY_A_SHUFFLE * tasks.size();
    List<FileTask> tried = new ArrayList<>(tasks);
    if (tried.removeIf(
        task ->
            hasIdleCores && task.work().outputFiles(task.bytes()) >= FILES_THAT_REPAY_A_SHUFFLE)) {
      txn.route().leftToDelta("a shuffle spreads a large group of files over idle cores");
    }
    // The largest first, so that the job does not end waiting for one of them.
    tried.sort(Comparator.comparingLong(FileTask::bytes).reversed());
    long limitBytes = Settings.size(spark, TASK_MEMORY).orElse(Long.MAX_VALUE);
    TaskWorkspace.Terms terms = terms(rules.recipe(field -> true), limitBytes);
    List<Assignment> assignments = tried.stream().map(task -> assign(task, live)).toList();
    List<Outcome> outcomes =
        ExecutorJob.each(
            spark, rules.hadoop(), assignments, (one, hadoop) -> run(one, terms, hadoop));
    for (int i = 0; i < tried.size(); i++) {
      if (!leavesToDelta(Optional.ofNullable(outcomes.get(i).declined))) {
        done.put(tried.get(i), recorded(outcomes.get(i).files));
      }
    }
    return done;
  }

  private Assignment assign(FileTask task, Function<DataFile, LiveFile> live) {
    Map<String, DeletionVectorDescriptor> vectors = new HashMap<>();
    List<OldFile> files = new ArrayList<>();
    for (OldFile file : task.files()) {
      AddFile action = live.apply(file.entry()).action();
      Optional.ofNullable(action.deletionVector())
          .ifPresent(vector -> vectors.put(action.path(), vector));
      files.add(rules.withRowIds(file, action));
    }
    return new Assignment(new FileTask(files, task.work()), vectors);
  }

  private static Outcome run(Assignment assignment, TaskWorkspace.Terms terms, Configuration hadoop)
      throws IOException {
    FileTask task = assignment.task;
    TaskWorkspace.Writing writing =
        space -> task.work().run(ParquetFiles.open(task.files(), terms.recipe(), space), space);
    try {
      return new Outcome(TaskWorkspace.run(terms, assignment.vectors, hadoop, writing), null);
    } catch (Declined declined) {
      return new Outcome(List.of(), declined.getMessage());
    }
  }

  /**
   * Whether {@link #encode} can write rows with these columns. If not, they need {@link
   * StockWriter}.
   */
  public boolean canEncode(Dataset<Row> rows) {
    return !leavesToDelta(rules.obstacle().or(() -> rules.obstacleFor(rows.schema())));
  }

  /**
   * Writes one file for each partition of the rows that has any. Delta's writer would need a task
   * for each, and takes about twice as long for each row.
   *
   * @param partitions the values of each file, as the log spells them; none for an unpartitioned
   *     table's new files
   * @param tasks at most this many run
   * @return the files by the partition of the rows that they hold
   */
  public Map<Integer, WrittenFile> encode(
      Dataset<Row> rows,
      List<List<@Nullable String>> partitions,
      RowWriter.Grain grain,
      int tasks) {
    LayoutTransaction.CheckedRows checked = txn.check(rows);
    List<String> names = checked.columns().stream().map(Attribute::name).toList();
    FileRecipe recipe = rules.recipe(field -> names.contains(field.physicalName()));
    int[] ordinals =
        recipe.fields().stream().mapToInt(field -> names.indexOf(field.physicalName())).toArray();
    TaskWorkspace.Terms terms = terms(recipe, Long.MAX_VALUE);
    RDD<InternalRow> byFile = checked.run().get();
    if (!partitions.isEmpty()
        && byFile.getNumPartitions() != partitions.size()
        && byFile.getNumPartitions() != 0) {
      throw new IllegalStateException("Spark did not keep one partition for each file.");
    }
    ExecutorJob.OfPartition<InternalRow, List<WrittenFile>> write =
        (index, its, hadoop) -> {
          List<@Nullable String> values = partitions.isEmpty() ? List.of() : partitions.get(index);
          TaskWorkspace.Writing writing =
              space -> Shredder.write(its, ordinals, recipe, grain, values, space);
          return its.hasNext() ? TaskWorkspace.run(terms, Map.of(), hadoop, writing) : List.of();
        };
    List<List<WrittenFile>> written =
        ExecutorJob.run(Rdds.java(byFile), tasks, rules.hadoop(), write);
    Map<Integer, WrittenFile> byIndex = new TreeMap<>();
    IntStream.range(0, written.size())
        .forEach(i -> recorded(written.get(i)).forEach(file -> byIndex.put(i, file)));
    return byIndex;
  }

  /** Records the reason, if there is one. */
  public boolean leavesToDelta(Optional<String> reason) {
    reason.ifPresent(txn.route()::leftToDelta);
    return reason.isPresent();
  }

  private List<WrittenFile> recorded(List<WrittenFile> files) {
    files.forEach(file -> txn.route().took(file.method()));
    return files;
  }

  private TaskWorkspace.Terms terms(FileRecipe recipe, long limitBytes) {
    SparkContext context = spark.sparkContext();
    int cores =
        context.isLocal()
            ? context.defaultParallelism()
            : context.conf().getInt("spark.executor.cores", 0);
    return new TaskWorkspace.Terms(DataFolders.of(txn), recipe, limitBytes, cores);
  }
}
