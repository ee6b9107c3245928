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
import org.apache.spark.sql.delta.Snapshot;

/**
 * Removes the partitions that have outlived {@code layout.partitionExpiration}, in the log alone.
 */
public final class ExpirePartitions {
  private ExpirePartitions() {}

  /**
   * Returns what it removed. A table with no expiration, or with nothing expired, gets no commit.
   */
  public static List<PartitionSummary> run(TableRef table, Clock clock) {
    LayoutTransaction txn = table.startTransaction();
    TableState info = table.describe(txn.snapshot());
    List<Expression> expired = condition(table, info, clock);
    List<LiveFile> files = files(table, txn.snapshot(), expired);
    if (!files.isEmpty()) {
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
    return summaries(info, files);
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
    return planOnly ? plan(table, Clock.systemUTC()) : run(table, Clock.systemUTC());
  }

  /** What {@link #run} would remove. */
  public static List<PartitionSummary> plan(TableRef table, Clock clock) {
    Snapshot snapshot = table.snapshot();
    TableState info = table.describe(snapshot);
    return summaries(info, files(table, snapshot, condition(table, info, clock)));
  }

  private static List<Expression> condition(TableRef table, TableState info, Clock clock) {
    table.requireUndecorated("EXPIRE PARTITIONS");
    Optional<TimePartition> kept =
        Expiry.of(info).map(expiry -> expiry.oldestKept(clock.instant()));
    return kept.map(time -> List.of(PartitionFilters.before(time, info.partitioning())))
        .orElse(List.of());
  }

  private static List<LiveFile> files(TableRef table, Snapshot snapshot, List<Expression> expired) {
    return expired.isEmpty() ? List.of() : LiveFiles.list(table.spark(), snapshot, expired);
  }

  private static List<PartitionSummary> summaries(TableState info, List<LiveFile> files) {
    return PartitionSummary.of(info, files.stream().map(LiveFile::file));
  }
}
