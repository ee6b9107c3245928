package io.deltalayout.spark.ops.upkeep;

import io.deltalayout.spark.delta.Snapshots;
import io.deltalayout.spark.ops.optimize.Optimize;
import io.deltalayout.spark.ops.optimize.OptimizeSettings;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.CommittedTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.hooks.AutoCompact$;
import org.apache.spark.sql.delta.hooks.AutoCompactPartitionReserve;
import org.apache.spark.sql.delta.hooks.AutoCompactRequest;
import org.apache.spark.sql.delta.hooks.AutoCompactUtils;
import org.apache.spark.sql.delta.hooks.PostCommitHook;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.delta.stats.AutoCompactPartitionStats;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Stands in for Delta's {@code autoCompact}, which merges files of like size whatever their time.
 * Delta still says when it is due.
 */
final class OrderedAutoCompact implements PostCommitHook {
  static final OrderedAutoCompact HOOK = new OrderedAutoCompact();

  private static final AutoCompact$ DELTA = AutoCompact$.MODULE$;

  private OrderedAutoCompact() {}

  @Override
  public String name() {
    return DELTA.name();
  }

  @Override
  public void run(SparkSession spark, CommittedTransaction commit) {
    Snapshot snapshot = commit.postCommitSnapshot();
    SQLConf settings = spark.sessionState().conf();
    if (DELTA.shouldSkipAutoCompact(
        DELTA.getAutoCompactType(settings, snapshot.metadata()), spark, commit)) {
      return;
    }
    if (!new OptimizeSettings(spark).appliesTo(Snapshots.describe("the table", snapshot))) {
      DELTA.run(spark, commit);
      return;
    }
    AutoCompactRequest due =
        AutoCompactUtils.prepareAutoCompactRequest(spark, commit, DELTA.OP_TYPE(), Option.empty());
    if (!due.shouldCompact()) {
      return;
    }
    String tableId = snapshot.metadata().id();
    long targetBytes = (Long) settings.getConf(DeltaSQLConf.DELTA_AUTO_COMPACT_MAX_FILE_SIZE());
    try {
      Written.by(commit)
          .map(written -> written.request(snapshot).mergesOnly().withTargetBytes(targetBytes))
          .ifPresent(request -> Optimize.prepare(Written.table(spark, commit), request).run());
      AutoCompactPartitionStats.instance(spark)
          .markPartitionsAsCompacted(tableId, due.allowedPartitions());
    } finally {
      AutoCompactPartitionReserve.releasePartitions(tableId, due.allowedPartitions());
    }
  }
}
