package io.deltalayout.spark.internal.delta;

import io.delta.storage.commit.Commit;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaHistoryManager;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.storage.ClosableIterator;
import org.apache.spark.sql.delta.util.FileNames;

/** Reads single commits of a log, through the table's own log store. */
public final class CommitFiles {
  private CommitFiles() {}

  /** Hands over a commit's actions, a line at a time, until {@code goOn} says to stop. */
  public static void read(
      DeltaLog log, FileStatus commit, Configuration hadoop, Predicate<Action> goOn)
      throws IOException {
    try (ClosableIterator<String> lines = log.store().readAsIterator(commit, hadoop)) {
      while (lines.hasNext()) {
        String line = lines.next();
        Action action = line.isBlank() ? null : Action.fromJson(line);
        if (action != null && !goOn.test(action)) {
          return;
        }
      }
    }
  }

  /**
   * @throws FileNotFoundException if the log no longer has that version
   */
  public static FileStatus status(DeltaLog log, long version, Configuration hadoop)
      throws IOException {
    Path path = FileNames.unsafeDeltaFile(log.logPath(), version);
    return path.getFileSystem(hadoop).getFileStatus(path);
  }

  public static long committedAtMillis(Optional<CommitInfo> info, FileStatus commit) {
    return info.flatMap(given -> Scala.optional(given.inCommitTimestamp()))
        .map(time -> ((Number) time).longValue())
        .orElse(commit.getModificationTime());
  }

  /**
   * The commit of this version, if it is the transaction's own. A storage client that retries a
   * write can find its first attempt, and report that the file exists. Delta would take that commit
   * for a rival's, and then fail or commit the rows again.
   */
  static Optional<Commit> landed(DeltaLog log, long version, String transactionId) {
    Configuration hadoop = log.newDeltaHadoopConf();
    return Scala.optional(
            DeltaHistoryManager.getCommitInfoOpt(
                log.store(), FileNames.unsafeDeltaFile(log.logPath(), version), hadoop))
        .filter(info -> info.txnId().contains(transactionId))
        .map(
            info -> {
              FileStatus status = Scala.unchecked(() -> status(log, version, hadoop));
              return new Commit(version, status, committedAtMillis(Optional.of(info), status));
            });
  }
}
