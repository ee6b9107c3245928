package io.deltalayout.spark.internal.delta;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.CommittedTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.hooks.AutoCompact$;
import org.apache.spark.sql.delta.hooks.AutoCompactRequest;
import org.apache.spark.sql.delta.hooks.AutoCompactUtils;
import org.apache.spark.sql.delta.hooks.PostCommitHook;
import scala.Option;
import scala.collection.immutable.Seq;

/** A commit that has landed, as Delta 4 hands it to a hook. */
public record Committed(SparkSession spark, CommittedTransaction transaction) {
  private static final AutoCompact$ AUTO_COMPACT = AutoCompact$.MODULE$;

  /** Runs after each commit of the transaction that it is registered with. */
  public abstract static class Hook implements PostCommitHook {
    protected abstract void after(Committed commit);

    @Override
    public final void run(SparkSession spark, CommittedTransaction transaction) {
      after(new Committed(spark, transaction));
    }
  }

  public Snapshot snapshot() {
    return transaction.postCommitSnapshot();
  }

  public Seq<Action> actions() {
    return transaction.committedActions();
  }

  public boolean skipsAutoCompact() {
    return AUTO_COMPACT.shouldSkipAutoCompact(
        AUTO_COMPACT.getAutoCompactType(spark.sessionState().conf(), snapshot().metadata()),
        spark,
        transaction);
  }

  public AutoCompactRequest reserveAutoCompact() {
    return AutoCompactUtils.prepareAutoCompactRequest(
        spark, transaction, AUTO_COMPACT.OP_TYPE(), Option.empty());
  }

  public void runAutoCompact() {
    AUTO_COMPACT.run(spark, transaction);
  }
}
