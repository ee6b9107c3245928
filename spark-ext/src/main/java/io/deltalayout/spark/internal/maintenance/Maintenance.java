package io.deltalayout.spark.internal.maintenance;

import io.delta.tables.DeltaTable;
import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.optimize.Optimize;
import io.deltalayout.spark.internal.optimize.OptimizeOutcome;
import io.deltalayout.spark.internal.optimize.OptimizeRequest;
import io.deltalayout.spark.internal.optimize.OptimizeSettings;
import io.deltalayout.spark.internal.partitioning.ExpirePartitions;
import io.deltalayout.spark.ops.upkeep.MaintenanceResult;
import java.time.Clock;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Expires a table's old partitions and then optimizes it. It never vacuums. */
public final class Maintenance {
  private Maintenance() {}

  /** The budget is the most that OPTIMIZE may read. */
  public static MaintenanceResult run(TableRef table, OptionalLong budgetBytes) {
    boolean isOurs =
        new OptimizeSettings(table.spark()).appliesTo(table.describe(table.snapshot()));
    if (!isOurs && budgetBytes.isPresent()) {
      throw LayoutException.of(
          "%s is left to Delta's own OPTIMIZE, which cannot keep to a budget. Maintain it without one.",
          table.name());
    }
    int expired = ExpirePartitions.run(table, Clock.systemUTC(), false).size();
    if (!isOurs) {
      return byDelta(table, expired);
    }
    OptimizeRequest request =
        OptimizeRequest.DEFAULT.withBudget(budgetBytes.orElse(Long.MAX_VALUE));
    OptimizeOutcome outcome = Optimize.prepare(table, request).run();
    return new MaintenanceResult(
        expired, outcome.removed().size(), outcome.removedBytes(), outcome.added().size());
  }

  private static MaintenanceResult byDelta(TableRef table, int expired) {
    Dataset<Row> result =
        new DeltaTable(table.table().toDf(), table.table()).optimize().executeCompaction();
    Row metrics =
        result
            .select("metrics.*")
            .select("numFilesRemoved", "filesRemoved.totalSize", "numFilesAdded")
            .first();
    return new MaintenanceResult(
        expired, metrics.getLong(0), metrics.getLong(1), metrics.getLong(2));
  }
}
