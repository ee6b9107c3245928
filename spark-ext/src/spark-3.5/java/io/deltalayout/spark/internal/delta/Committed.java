package io.deltalayout.spark.internal.delta;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.OptimisticTransactionImpl;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.hooks.AutoCompact$;
import org.apache.spark.sql.delta.hooks.AutoCompactRequest;
import org.apache.spark.sql.delta.hooks.AutoCompactUtils;
import org.apache.spark.sql.delta.hooks.PostCommitHook;
import scala.Option;
import scala.collection.immutable.Seq;

/** A commit that has landed, as Delta 3.3 hands it to a hook. */
public record Committed(
    SparkSession spark,
    OptimisticTransactionImpl transaction,
    Snapshot snapshot,
    Seq<Action> actions) {
  private static final AutoCompact$ AUTO_COMPACT = AutoCompact$.MODULE$;

  /** Runs after each commit of the transaction that it is registered with. */
  public abstract static class Hook implements PostCommitHook {
    protected abstract void after(Committed commit);

    @Override
    public final void run(
        SparkSession spark,
        OptimisticTransactionImpl transaction,
        long version,
        Snapshot snapshot,
        Seq<Action> actions) {
      after(new Committed(spark, transaction, snapshot, actions));
    }
  }

  public boolean skipsAutoCompact() {
    return AUTO_COMPACT.shouldSkipAutoCompact(
        AUTO_COMPACT.getAutoCompactType(spark.sessionState().conf(), snapshot().metadata()),
        spark,
        transaction);
  }

  public AutoCompactRequest reserveAutoCompact() {
    return AutoCompactUtils.prepareAutoCompactRequest(
        spark,
        transaction,
        snapshot,
        transaction.partitionsAddedToOpt().map(partitions -> partitions.toSet()),
        AUTO_COMPACT.OP_TYPE(),
        Option.empty());
  }

  public void runAutoCompact() {
    AUTO_COMPACT.run(spark, transaction, snapshot.version(), snapshot, actions);
  }
}
