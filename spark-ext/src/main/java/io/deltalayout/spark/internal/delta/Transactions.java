package io.deltalayout.spark.internal.delta;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.TransactionExecutionObserver;
import org.apache.spark.sql.delta.TransactionExecutionObserver$;
import scala.Function0;
import scala.Option;

/**
 * Swaps a {@link LayoutTransaction} in for each transaction that Delta starts. Delta's per-thread
 * observer is the one place that all its writers pass, the streaming sink and MERGE included.
 */
public final class Transactions implements TransactionExecutionObserver {
  /** The sessions that have the extension. Others may share their threads. */
  private static final Set<SparkSession> SESSIONS =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private static final Transactions OBSERVER = new Transactions();

  private static volatile Function<OptimisticTransaction, LayoutTransaction> replacement =
      LayoutTransaction::new;

  private Transactions() {}

  /** Lets a package above this one add to what every transaction does. */
  public static void startAs(Function<OptimisticTransaction, LayoutTransaction> subclass) {
    replacement = subclass;
  }

  /** Call on the thread that is about to run a statement of a session with the extension. */
  public static void watchThisThread(SparkSession spark) {
    SESSIONS.add(spark);
    TransactionExecutionObserver$.MODULE$.setObserver(OBSERVER);
  }

  @Override
  public OptimisticTransaction startingTransaction(Function0<OptimisticTransaction> start) {
    OptimisticTransaction transaction = start.apply();
    return SESSIONS.contains(transaction.spark()) ? replacement.apply(transaction) : transaction;
  }

  @Override
  public <T> T preparingCommit(Function0<T> prepare) {
    return prepare.apply();
  }

  @Override
  public TransactionExecutionObserver createChild() {
    return this;
  }

  @Override
  public Option<TransactionExecutionObserver> nextObserver() {
    return Option.apply(this);
  }

  @Override
  public void nextObserver_$eq(Option<TransactionExecutionObserver> next) {}

  @Override
  public void beginDoCommit() {}

  @Override
  public void beginBackfill() {}

  @Override
  public void beginPostCommit() {}

  @Override
  public void transactionCommitted() {}

  @Override
  public void transactionAborted() {}
}
