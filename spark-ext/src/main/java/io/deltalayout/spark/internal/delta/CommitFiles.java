package io.deltalayout.spark.internal.delta;

import io.delta.storage.commit.Commit;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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

  /** A commit's actions, or none if its first is not wanted. */
  public static List<Action> read(
      DeltaLog log, FileStatus commit, Configuration hadoop, Predicate<Action> isWanted)
      throws IOException {
    List<Action> actions = new ArrayList<>();
    try (ClosableIterator<String> lines = log.store().readAsIterator(commit, hadoop)) {
      while (lines.hasNext() && (actions.isEmpty() || isWanted.test(actions.get(0)))) {
        Optional.of(lines.next())
            .filter(line -> !line.isBlank())
            .map(Action::fromJson)
            .ifPresent(actions::add);
      }
    }
    return actions.isEmpty() || isWanted.test(actions.get(0)) ? actions : List.of();
  }

  public static <A extends Action> List<A> only(Class<A> kind, List<Action> actions) {
    return actions.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  /** Throws {@link FileNotFoundException} if the log no longer has that version. */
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
    Path path = FileNames.unsafeDeltaFile(log.logPath(), version);
    Optional<CommitInfo> info =
        Scala.optional(DeltaHistoryManager.getCommitInfoOpt(log.store(), path, hadoop));
    return info.filter(found -> found.txnId().contains(transactionId))
        .map(ours -> Scala.unchecked(() -> status(log, version, hadoop)))
        .map(file -> new Commit(version, file, committedAtMillis(info, file)));
  }
}
