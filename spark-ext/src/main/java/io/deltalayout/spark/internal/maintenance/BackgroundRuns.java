package io.deltalayout.spark.internal.maintenance;

import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/**
 * Maintains the tables that streams append to, off the streams' threads. A table has at most one
 * run going and one waiting, and the waiting one covers every batch that arrives meanwhile.
 */
public final class BackgroundRuns {
  private static final Map<DeltaLog, CompletableFuture<?>> LAST_RUN = new HashMap<>();
  private static final Map<DeltaLog, Written> WAITING = new HashMap<>();

  private BackgroundRuns() {}

  static synchronized void request(
      SparkSession spark, DeltaLog table, Written written, Consumer<Written> run) {
    boolean hasWaitingRun = WAITING.containsKey(table);
    WAITING.merge(table, written, Written::plus);
    if (hasWaitingRun) {
      return;
    }
    Runnable task =
        () -> {
          SparkSession.setActiveSession(spark);
          run.accept(takeWaiting(table));
        };
    CompletableFuture<?> next =
        lastRun(table).whenCompleteAsync((result, failure) -> task.run(), BackgroundRuns::start);
    LAST_RUN.put(table, next);
    var unused = next.whenComplete((result, failure) -> forget(table, next));
  }

  /** Waits for the runs requested so far. A statement that began beside one would conflict. */
  public static void await(DeltaLog table) {
    Scala.unchecked(() -> lastRun(table).handle((result, failure) -> true).get());
  }

  /** It inherits nothing, or Spark would take its jobs for part of the stream's batch. */
  private static void start(Runnable task) {
    Thread thread = new Thread(null, task, "delta-layout-auto-optimize", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  private static synchronized CompletableFuture<?> lastRun(DeltaLog table) {
    return LAST_RUN.getOrDefault(table, CompletableFuture.completedFuture(true));
  }

  private static synchronized Written takeWaiting(DeltaLog table) {
    return Objects.requireNonNull(WAITING.remove(table));
  }

  private static synchronized void forget(DeltaLog table, CompletableFuture<?> run) {
    LAST_RUN.remove(table, run);
  }
}
