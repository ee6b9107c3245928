package io.deltalayout.spark.internal.dml;

import io.deltalayout.cluster.Clustering;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.maintenance.AutoOptimize;
import io.deltalayout.spark.internal.maintenance.OrderedAutoCompact;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.commands.DeltaReorgTableCommand;
import org.apache.spark.sql.delta.constraints.Constraint;
import org.apache.spark.sql.delta.constraints.Constraints;
import org.apache.spark.sql.delta.hooks.AutoCompact$;
import org.apache.spark.sql.delta.hooks.PostCommitHook;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * A transaction whose writes keep the table's order. What it reads and commits is Delta's affair.
 */
public final class OrderedTransaction extends LayoutTransaction {
  private final boolean isReorg;

  public OrderedTransaction(OptimisticTransaction fresh) {
    super(fresh);
    registerPostCommitHook(AutoOptimize.HOOK);
    // REORG's transaction and plans are just like those of a stock compaction, and other commands
    // run it without a plan of its own, so only the caller tells them apart.
    isReorg =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(
                calls ->
                    calls.anyMatch(c -> c.getDeclaringClass() == DeltaReorgTableCommand.class));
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
    if ((isOptimize && !isReorg) || !keepsOrder(spark)) {
      return super.writeFiles(rows, options, isOptimize, checks);
    }
    Function<Dataset<Row>, Seq<FileAction>> asLaidOut =
        laidOut -> super.writeFiles(laidOut, withoutOptimizeWrite(options), isOptimize, checks);
    LogicalPlan plan = rows.queryExecution().analyzed();
    if (DmlPlan.of(plan, deltaLog(), isReorg).isPresent()) {

      // The parts of the plan run as separate queries, which must agree on the time.
      DmlPlan dml = DmlPlan.of(ComputeCurrentTime.apply(plan), deltaLog(), isReorg).orElseThrow();
      List<FileAction> written =
          surfacingRefusals(
              new OrderedRewrite(spark, this, dml, asLaidOut.andThen(Scala::list))::write);
      if (!written.isEmpty() && !isOptimize) {
        // Delta's writer does this, and may not have run.
        registerPostCommitHook(AutoCompact$.MODULE$);
      }
      return Scala.seq(written);
    }
    return OrderedOptimizeWrite.of(rows, metadata(), Scala.optional(options))
        .map(asLaidOut)
        .orElseGet(() -> super.writeFiles(rows, options, isOptimize, checks));
  }

  private boolean keepsOrder(SparkSession spark) {
    return Clustering.appliesTo(table(), spark.conf().get(Clustering.ENABLED_SETTING, "true"));
  }

  private Option<DeltaOptions> withoutOptimizeWrite(Option<DeltaOptions> given) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Scala.optional(given).ifPresent(own -> options.putAll(Scala.javaMap(own.options())));
    options.put(DeltaOptions.OPTIMIZE_WRITE_OPTION(), "false");
    return Option.apply(new DeltaOptions(Scala.map(options), spark().sessionState().conf()));
  }

  /** The rows as Delta's writer would take them: under their stored names, and checked. */
  DirectWriter.Rows forWriting(Dataset<Row> rows) {
    hasWritten_$eq(true);
    var normalized = normalizeData(deltaLog(), Option.empty(), rows);
    List<Constraint> constraints = Scala.list(Constraints.getAll(metadata(), rows.sparkSession()));
    constraints.addAll(Scala.list(normalized._3()));
    return new DirectWriter.Rows(
        Scala.list(normalized._2()),
        () ->
            DeltaShim.checked(
                    rows.sparkSession(), normalized._1().executedPlan(), Scala.seq(constraints))
                .execute());
  }
}
