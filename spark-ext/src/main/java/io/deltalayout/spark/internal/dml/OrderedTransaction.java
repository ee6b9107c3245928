package io.deltalayout.spark.internal.dml;

import io.deltalayout.cluster.Clustering;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.maintenance.AutoOptimize;
import io.deltalayout.spark.internal.maintenance.OrderedAutoCompact;
import io.deltalayout.spark.internal.write.DataFolders;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.constraints.Constraint;
import org.apache.spark.sql.delta.files.DelayedCommitProtocol;
import org.apache.spark.sql.delta.hooks.AutoCompact$;
import org.apache.spark.sql.delta.hooks.PostCommitHook;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/** A transaction whose writes keep the table's order. Its reads and commits are Delta's. */
public final class OrderedTransaction extends LayoutTransaction {
  private @Nullable Map<String, Integer> taskByPath;

  public OrderedTransaction(OptimisticTransaction fresh) {
    super(fresh);
    registerPostCommitHook(AutoOptimize.HOOK);
  }

  /** Delta registers its compaction after each write. */
  @Override
  public void registerPostCommitHook(PostCommitHook hook) {
    super.registerPostCommitHook(hook instanceof AutoCompact$ ? OrderedAutoCompact.HOOK : hook);
  }

  @Override
  public Seq<FileAction> writeFiles(
      Dataset<?> rows, Option<DeltaOptions> options, boolean isOptimize, Seq<Constraint> checks) {
    SparkSession spark = rows.sparkSession();
    LogicalPlan plan = Plans.analyzed(rows);
    route().noteReasonOn(plan);
    boolean isDml = DmlPlan.rewritesFilesOf(deltaLog(), plan);
    Optional<String> obstacle =
        Clustering.obstacle(table(), spark.conf().get(Clustering.ENABLED_SETTING, "true"));
    if (obstacle.isPresent()) {
      obstacle.filter(unused -> isDml || isOptimize).ifPresent(route()::leftToDelta);
      return writeAsGiven(rows, options, isOptimize, checks);
    }
    Function<Dataset<Row>, Seq<FileAction>> asLaidOut =
        laidOut -> writeAsGiven(laidOut, withoutOptimizeWrite(options), isOptimize, checks);
    // The parts of the plan run as separate queries, which must agree on the time.
    Optional<DmlPlan> dml =
        isDml
            ? DmlPlan.of(ComputeCurrentTime.apply(plan), deltaLog(), isOptimize)
            : Optional.empty();
    if (dml.isPresent()) {
      List<FileAction> written =
          surfacingRefusals(
              new OrderedRewrite(spark, this, dml.get(), asLaidOut.andThen(Scala::list))::write);
      if (!written.isEmpty() && !isOptimize) {
        // Delta's writer does this, and may not have run.
        registerPostCommitHook(AutoCompact$.MODULE$);
      }
      return Scala.seq(written);
    }
    if (isDml || isOptimize) {
      route()
          .leftToDelta(isOptimize ? "it orders by a nested column" : "we cannot follow its plan");
    }
    return OrderedOptimizeWrite.of(rows, metadata(), Scala.optional(options))
        .filter(unused -> !isOptimize)
        .map(asLaidOut)
        .orElseGet(() -> writeAsGiven(rows, options, isOptimize, checks));
  }

  /**
   * Runs a write by Delta's writer, and notes in {@code tasks} the number of the task that wrote
   * each file.
   */
  <T> T numberingTasks(Map<String, Integer> tasks, Supplier<T> write) {
    taskByPath = tasks;
    try {
      return write.get();
    } finally {
      taskByPath = null;
    }
  }

  @Override
  public DelayedCommitProtocol getCommitter(Path folder) {
    return taskByPath == null
        ? super.getCommitter(folder)
        : new TaskNumbers(DataFolders.of(this), deltaDataSubdir(), taskByPath);
  }

  private Option<DeltaOptions> withoutOptimizeWrite(Option<DeltaOptions> given) {
    Map<String, String> options =
        Settings.ignoringCase(given.isEmpty() ? Map.of() : Scala.javaMap(given.get().options()));
    options.put(DeltaOptions.OPTIMIZE_WRITE_OPTION(), "false");
    return Option.apply(new DeltaOptions(Scala.map(options), spark().sessionState().conf()));
  }
}
