package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.Expiry;
import io.deltalayout.table.PartitionSummary;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaOperations;

/** Removes from the log the partitions that have outlived {@code layout.partitionExpiration}. */
public final class ExpirePartitions {
  private ExpirePartitions() {}

  /** Returns what it removed. A table with nothing to expire gets no commit. */
  public static List<PartitionSummary> run(TableRef table, Clock clock, boolean planOnly) {
    table.requireUndecorated("EXPIRE PARTITIONS");
    LayoutTransaction txn = table.startTransaction();
    TableState info = table.describe(txn.snapshot());
    Optional<TimePartition> kept =
        Expiry.of(info).map(expiry -> expiry.oldestKept(clock.instant()));
    if (kept.isEmpty()) {
      return List.of();
    }
    List<Expression> expired = List.of(PartitionFilters.before(kept.get(), info.partitioning()));
    List<LiveFile> files = LiveFiles.list(table.spark(), txn.snapshot(), expired);
    if (!files.isEmpty() && !planOnly) {
      // Files that another writer adds meanwhile stay, and go at the next expiry.
      List<DataFile> removed = LiveFile.files(files);
      // Delta takes zero rows as unknown.
      Map<String, Long> metrics = new HashMap<>(Map.of("numRemovedFiles", (long) files.size()));
      metrics.put("numDeletedRows", DataFile.liveRows(removed).orElse(0));
      metrics.put("numRemovedBytes", DataFile.bytes(removed));
      txn.showMetrics(metrics);
      Committer.change(
          table, txn, List.of(), files, new DeltaOperations.Delete(Scala.seq(expired)));
    }
    return PartitionSummary.of(info, LiveFile.files(files).stream());
  }

  /** For a user who asked, and so should hear why nothing can expire. */
  public static List<PartitionSummary> runOnRequest(TableRef table, boolean planOnly) {
    TableState info = table.describe(table.snapshot());
    if (Expiry.of(info).isEmpty()) {
      throw LayoutException.of(
          "Cannot expire partitions of %s: %s.",
          info.name(),
          Expiry.obstacle(info)
              .orElse("set layout.partitionExpiration first, to '90 days' for example"));
    }
    return run(table, Clock.systemUTC(), planOnly);
  }
}
