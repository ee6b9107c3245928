package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.storage.Parallel;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import java.net.URI;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.implicits.package$;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import scala.Function1;

/**
 * Lists a snapshot's files with their statistics. It records no read in any transaction.
 *
 * <p>Delta's own listing shuffles and caches the whole log for each new version, which takes longer
 * than a copy does. Here Spark only filters the checkpoint, if there is one, and the driver replays
 * the commits after it.
 */
public final class LiveFiles {
  /** Past about 50,000 actions, parsing is worth spreading over a cluster. */
  private static final long MAX_REPLAYED_BYTES = 32 * ByteSize.MB;

  private LiveFiles() {}

  /**
   * Lists the files of the partitions that pass every filter.
   *
   * @param filters conjuncts that mention only Delta's partition columns
   */
  public static List<LiveFile> list(
      SparkSession spark, Snapshot snapshot, List<Expression> filters) {
    return files(spark, snapshot, filters, rows -> ListingLimit.collect(snapshot, rows, 1))
        .toList();
  }

  /** As {@link #list}, for a caller that makes a second entry of each file, all for one commit. */
  public static List<LiveFile> listToMove(
      SparkSession spark, Snapshot snapshot, List<Expression> filters) {
    return files(spark, snapshot, filters, rows -> ListingLimit.collect(snapshot, rows, 2))
        .toList();
  }

  /** For a summary: the driver holds only a part of the checkpoint at a time. */
  public static Stream<DataFile> stream(
      SparkSession spark, Snapshot snapshot, List<Expression> filters) {
    Function<Dataset<AddFile>, Stream<AddFile>> inParts =
        rows ->
            StreamSupport.stream(
                Spliterators.spliteratorUnknownSize(rows.toLocalIterator(), 0), false);
    return files(spark, snapshot, filters, inParts).map(LiveFile::file);
  }

  private static Stream<LiveFile> files(
      SparkSession spark,
      Snapshot snapshot,
      List<Expression> filters,
      Function<Dataset<AddFile>, Stream<AddFile>> fetch) {
    PartitionScheme partitioning = Snapshots.describe("the table", snapshot).partitioning();
    ZoneId zone = Snapshots.sessionZone(spark);
    Function<Dataset<Row>, Stream<AddFile>> select =
        all -> fetch.apply(filtered(snapshot, all, filters));
    List<FileStatus> commits = Scala.list(snapshot.logSegment().deltas());
    Supplier<Stream<AddFile>> checkpointed =
        () -> inCheckpoint(spark, snapshot).map(select).orElseGet(Stream::empty);
    Stream<AddFile> files =
        commits.stream().mapToLong(FileStatus::getLen).sum() > MAX_REPLAYED_BYTES
            ? select.apply(snapshot.allFiles().toDF())
            : replay(spark, snapshot, checkpointed.get(), filters);
    return files.map(file -> new LiveFile(file, Snapshots.dataFile(file, partitioning, zone)));
  }

  private static Stream<AddFile> replay(
      SparkSession spark,
      Snapshot snapshot,
      Stream<AddFile> checkpointed,
      List<Expression> filters) {
    DeltaLog log = snapshot.deltaLog();
    Configuration hadoop = log.newDeltaHadoopConf();
    Function1<String, String> canonicalPath =
        new DeltaLog.CanonicalPathFunction(Scala.thunk(() -> hadoop));
    Set<FileId> superseded = new HashSet<>();
    Map<FileId, AddFile> recent = new LinkedHashMap<>();
    List<FileStatus> commits = Scala.list(snapshot.logSegment().deltas());
    for (List<Action> commit :
        Parallel.map(commits, file -> CommitFiles.read(log, file, hadoop, first -> true))) {
      commit.removeIf(action -> !(action instanceof AddFile || action instanceof RemoveFile));
      for (FileAction action : commit.stream().map(FileAction.class::cast).toList()) {
        String path = canonicalPath.apply(action.path());
        FileId id = FileId.of(path, action);
        superseded.add(id);
        if (action instanceof AddFile file) {
          recent.put(id, DeltaShim.listed(file, path, file));
        } else {
          recent.remove(id);
        }
      }
    }
    return Stream.concat(
        checkpointed
            .map(file -> DeltaShim.listed(file, canonicalPath.apply(file.path()), file))
            .filter(file -> !superseded.contains(FileId.of(file.path(), file))),
        PartitionValues.filter(spark, snapshot.metadata(), List.copyOf(recent.values()), filters)
            .stream());
  }

  private static Optional<Dataset<Row>> inCheckpoint(SparkSession spark, Snapshot snapshot) {
    return DeltaShim.checkpointActions(spark, snapshot)
        .map(actions -> actions.where(functions.col("add.path").isNotNull()).select("add.*"));
  }

  private static Dataset<AddFile> filtered(
      Snapshot snapshot, Dataset<Row> files, List<Expression> filters) {
    StructType columns = snapshot.metadata().partitionSchema();
    return DeltaLog.filterFileList(columns, files, Scala.seq(filters), Scala.emptySeq(), true)
        .as(package$.MODULE$.addFileEncoder());
  }

  private record FileId(URI path, Optional<String> deletionVector) {
    static FileId of(String canonicalPath, FileAction action) {
      return new FileId(
          URI.create(canonicalPath),
          Optional.ofNullable(action.deletionVector()).map(DeletionVectorDescriptor::uniqueId));
    }
  }
}
