package io.deltalayout.spark.internal.delta;

import io.delta.storage.commit.Commit;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaHistoryManager;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.util.FileNames;

/**
 * A storage client that retries a write can find its own first attempt, and report that the file
 * exists. Delta would take that commit for a rival's, and then fail or commit the rows again.
 */
final class LandedCommit {
  private LandedCommit() {}

  /** The commit of this version, if it is the transaction's own. */
  static Optional<Commit> of(DeltaLog log, long version, String transactionId) {
    Configuration hadoop = log.newDeltaHadoopConf();
    Path file = FileNames.unsafeDeltaFile(log.logPath(), version);
    return Scala.optional(DeltaHistoryManager.getCommitInfoOpt(log.store(), file, hadoop))
        .filter(info -> info.txnId().contains(transactionId))
        .map(
            info -> {
              FileStatus status =
                  Scala.unchecked(() -> file.getFileSystem(hadoop).getFileStatus(file));
              long millis =
                  Scala.optional(info.inCommitTimestamp())
                      .map(time -> ((Number) time).longValue())
                      .orElse(status.getModificationTime());
              return new Commit(version, status, millis);
            });
  }
}
