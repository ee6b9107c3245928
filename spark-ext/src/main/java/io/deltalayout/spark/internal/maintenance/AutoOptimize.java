package io.deltalayout.spark.internal.maintenance;

import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.spark.internal.delta.Committed;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.optimize.Optimize;
import io.deltalayout.spark.internal.optimize.OptimizeSettings;
import io.deltalayout.spark.internal.partitioning.ExpirePartitions;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableState;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code layout.autoOptimize}: expires, compacts and reclusters after a write. */
public final class AutoOptimize extends Committed.Hook {
  public static final AutoOptimize HOOK = new AutoOptimize();

  private static final Logger LOG = LoggerFactory.getLogger(AutoOptimize.class);
  private static final String STREAM_ID = "sql.streaming.queryId";
  private static final double DEFAULT_MIN_CLUSTERING_RATIO = 0.8;

  /** A commit for fewer would cost more than queries lose by opening them. */
  private static final int SURPLUS_FILES = 15;

  /** A run may read this many full files, and twice what was written, so that it never lags. */
  private static final int BUDGET_FILES = 16;

  private AutoOptimize() {}

  @Override
  public String name() {
    return LayoutProperty.AUTO_OPTIMIZE.key();
  }

  @Override
  protected void after(Committed commit) {
    if (Snapshots.property(commit.snapshot(), LayoutProperty.AUTO_OPTIMIZE).orElse(false)) {
      Written.by(commit).ifPresent(written -> schedule(commit, written));
    }
  }

  private static void schedule(Committed commit, Written written) {
    SparkSession spark = commit.spark();
    DeltaLog log = commit.snapshot().deltaLog();
    Consumer<Written> run = all -> maintain(() -> Written.table(commit), all, log.dataPath());
    // A stream that also reads the table would have its next batch conflict with a run beside it.
    if (commit.transaction().isBlindAppend()
        && spark.sparkContext().getLocalProperty(STREAM_ID) != null) {
      BackgroundRuns.request(spark, log, written, run);
    } else {
      BackgroundRuns.await(log);
      run.accept(written);
    }
  }

  private static void maintain(Supplier<TableRef> table, Written written, Path path) {
    try {
      ExpirePartitions.run(table.get(), Clock.systemUTC(), false);
      optimizeIfDue(table.get(), written);
    } catch (Exception e) {
      LOG.warn("Could not maintain {}. The write stands, and the next tries again.", path, e);
    }
  }

  private static void optimizeIfDue(TableRef table, Written written) {
    Snapshot snapshot = table.snapshot();
    TableState info = table.describe(snapshot);
    if (!new OptimizeSettings(table.spark()).appliesTo(info)) {
      return;
    }
    long fullFile = FileSizes.targetBytes(info, 0, Optional.empty());
    long budget = BUDGET_FILES * fullFile + 2 * written.bytes();
    Optimize optimize = Optimize.prepare(table, written.request(snapshot).withBudget(budget));
    RewritePlan wanted = optimize.wholePlan();
    double minRatio =
        info.get(LayoutProperty.MIN_CLUSTERING_RATIO).orElse(DEFAULT_MIN_CLUSTERING_RATIO);
    if (surplusFiles(wanted) >= SURPLUS_FILES
        || wanted.only(AutoOptimize::isDisturbed).clusteringRatio() < minRatio) {
      optimize.run();
    }
  }

  private static long surplusFiles(RewritePlan plan) {
    return plan.groups().stream()
        .mapToLong(g -> g.files().size() - g.outputFiles(plan.goal()))
        .sum();
  }

  /** Small files in good order are judged by their number, or a young table would never rest. */
  private static boolean isDisturbed(RewriteGroup group) {
    return group.action() != RewriteGroup.Action.MERGE || group.liveBytes() < group.bytes();
  }
}
