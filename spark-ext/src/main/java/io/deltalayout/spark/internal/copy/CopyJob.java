package io.deltalayout.spark.internal.copy;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PendingTable;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.FileSettings;
import io.deltalayout.table.TableState;
import java.io.FileNotFoundException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.util.DeltaFileOperations;

/**
 * The two ends of a copy. Columns go to the target's columns of the same name.
 *
 * @param txn on the target, with any change of schema already made
 * @param newPartitionValues for the target's partition columns, by name, that take something other
 *     than the source's column of that name: an expression of the source's partition columns
 */
record CopyJob(
    String sourceName,
    Snapshot source,
    TableRef target,
    OptimisticTransaction txn,
    Map<String, Expression> newPartitionValues) {
  SparkSession spark() {
    return target.spark();
  }

  Metadata targetMetadata() {
    return txn.metadata();
  }

  TableState sourceInfo() {
    return Snapshots.describe(sourceName, source);
  }

  TableState targetInfo() {
    return PendingTable.describe(target.name(), txn);
  }

  /** As a URI, which executors can be sent. */
  URI locationOf(LiveFile sourceFile) {
    return DeltaFileOperations.absolutePath(
            source.deltaLog().dataPath().toString(), sourceFile.action().path())
        .toUri();
  }

  FileSettings sourceSettings() {
    return new FileSettings(source.deltaLog(), source.metadata());
  }

  FileSettings targetSettings() {
    return new FileSettings(txn.deltaLog(), targetMetadata());
  }

  LayoutException refusal(String causeAndWayOut) {
    return refusal(sourceName, target, causeAndWayOut);
  }

  static LayoutException refusal(String source, TableRef target, String causeAndWayOut) {
    return new LayoutException(
        "Cannot copy from %s to %s: %s".formatted(source, target.name(), causeAndWayOut));
  }

  /** Runs work on the source's files, and explains one that is gone. */
  <T> T readingSource(Supplier<T> work) {
    try {
      return work.get();
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      Throwable missing =
          ExceptionUtils.getThrowableList(e).stream()
              .filter(
                  cause ->
                      cause instanceof FileNotFoundException
                          || cause instanceof NoSuchFileException)
              .findFirst()
              .orElse(null);
      if (missing == null) {
        throw e;
      }
      LayoutException refusal =
          refusal(
              "a file of version %s is gone, perhaps by VACUUM (%s). Copy from a later version."
                  .formatted(source.version(), missing.getMessage()));
      refusal.initCause(e);
      throw refusal;
    }
  }
}
