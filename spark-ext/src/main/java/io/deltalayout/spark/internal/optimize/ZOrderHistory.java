package io.deltalayout.spark.internal.optimize;

import io.deltalayout.plan.optimize.StockZOrder;
import io.deltalayout.spark.internal.delta.CommitFiles;
import io.deltalayout.storage.Parallel;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;

/** Reads a log backwards, no further than asked, for the files that Z-orders wrote. */
final class ZOrderHistory implements LongFunction<StockZOrder.Traces> {
  private static final int COMMITS_AT_ONCE = 16;

  private final DeltaLog log;
  private final Map<String, Long> files = new HashMap<>();
  private long nextVersion;
  private long readBackToMillis = Long.MAX_VALUE;
  private boolean hasGap;

  ZOrderHistory(Snapshot snapshot) {
    this.log = snapshot.deltaLog();
    this.nextVersion = snapshot.version();
  }

  private record Entry(long committedAtMillis, List<AddFile> zordered) {}

  @Override
  public StockZOrder.Traces apply(long sinceMillis) {
    Configuration hadoop = log.newDeltaHadoopConf();
    // A commit is written after its files, by the same storage and so by the same clock.
    while (nextVersion >= 0 && !hasGap && readBackToMillis >= sinceMillis) {
      List<Long> versions =
          LongStream.iterate(nextVersion, version -> version >= 0, version -> version - 1)
              .limit(COMMITS_AT_ONCE)
              .boxed()
              .toList();
      for (Optional<Entry> entry : Parallel.map(versions, version -> read(version, hadoop))) {
        hasGap |= entry.isEmpty();
        if (entry.isPresent()) {
          readBackToMillis = entry.get().committedAtMillis();
          entry.get().zordered().forEach(file -> files.put(file.path(), file.modificationTime()));
        }
      }
      nextVersion -= versions.size();
    }
    return new StockZOrder.Traces(files, hasGap ? readBackToMillis : Long.MIN_VALUE);
  }

  private Optional<Entry> read(long version, Configuration hadoop) throws IOException {
    try {
      FileStatus commit = CommitFiles.status(log, version, hadoop);
      // Stock Delta starts each commit with what it is.
      List<Action> actions = CommitFiles.read(log, commit, hadoop, ZOrderHistory::isZOrder);
      List<AddFile> added = new ArrayList<>(CommitFiles.only(AddFile.class, actions));
      var counts =
          added.stream()
              .collect(Collectors.groupingBy(AddFile::partitionValues, Collectors.counting()));
      // Stock does not sort within a file, so a partition's only one has no order to lose.
      added.removeIf(file -> counts.getOrDefault(file.partitionValues(), 0L) < 2);
      return Optional.of(new Entry(commit.getModificationTime(), added));
    } catch (FileNotFoundException cleanedUp) {
      return Optional.empty();
    }
  }

  private static boolean isZOrder(Action first) {
    return first instanceof CommitInfo info
        && info.operationParameters() != null
        && info.operationParameters().get("zOrderBy").exists(columns -> !columns.equals("[]"));
  }
}
