package io.deltalayout.spark.internal.maintenance;

import io.deltalayout.spark.internal.delta.Committed;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.optimize.Optimize;
import io.deltalayout.spark.internal.optimize.OptimizeSettings;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.hooks.AutoCompact$;
import org.apache.spark.sql.delta.hooks.AutoCompactPartitionReserve;
import org.apache.spark.sql.delta.hooks.AutoCompactRequest;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.delta.stats.AutoCompactPartitionStats;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Stands in for Delta's {@code autoCompact}, which merges files of like size whatever their time.
 * Delta still says when it is due.
 */
public final class OrderedAutoCompact extends Committed.Hook {
  public static final OrderedAutoCompact HOOK = new OrderedAutoCompact();

  private OrderedAutoCompact() {}

  @Override
  public String name() {
    return AutoCompact$.MODULE$.name();
  }

  @Override
  protected void after(Committed commit) {
    SparkSession spark = commit.spark();
    Snapshot snapshot = commit.snapshot();
    SQLConf settings = spark.sessionState().conf();
    if (commit.skipsAutoCompact()) {
      return;
    }
    if (!new OptimizeSettings(spark).appliesTo(Snapshots.describe("the table", snapshot))) {
      commit.runAutoCompact();
      return;
    }
    AutoCompactRequest due = commit.reserveAutoCompact();
    if (!due.shouldCompact()) {
      return;
    }
    String tableId = snapshot.metadata().id();
    long targetBytes = (Long) settings.getConf(DeltaSQLConf.DELTA_AUTO_COMPACT_MAX_FILE_SIZE());
    try {
      Written.by(commit)
          .map(written -> written.request(snapshot).onlyMergingTo(targetBytes))
          .ifPresent(request -> Optimize.prepare(Written.table(commit), request).run());
      AutoCompactPartitionStats.instance(spark)
          .markPartitionsAsCompacted(tableId, due.allowedPartitions());
    } finally {
      AutoCompactPartitionReserve.releasePartitions(tableId, due.allowedPartitions());
    }
  }
}
