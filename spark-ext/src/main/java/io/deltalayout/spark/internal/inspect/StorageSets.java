package io.deltalayout.spark.internal.inspect;

import io.deltalayout.plan.Runs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.CommitFiles;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.storage.Parallel;
import io.deltalayout.storagesets.FileLedger;
import io.deltalayout.storagesets.StorageSet;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TimePartition;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.delta.SerializableFileStatus;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.util.DeltaFileOperations;
import scala.Function1;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** Sorts a table's data files into storage sets, from its log and a listing of its folder. */
public final class StorageSets {
  /** Reading a commit is mostly waiting for storage, so several are read at once. */
  private static final int COMMITS_AT_ONCE = 64;

  private final DeltaLog log;
  private final Configuration hadoop;
  private final PartitionScheme partitioning;
  private final ZoneId zone;
  private final FileLedger ledger = new FileLedger();
  private final Map<Map<String, String>, Optional<String>> partitionIds = new ConcurrentHashMap<>();

  private StorageSets(TableRef table) {
    log = table.table().deltaLog();
    hadoop = log.newDeltaHadoopConf();
    partitioning = table.describe(table.snapshot()).partitioning();
    zone = Snapshots.sessionZone(table.spark());
  }

  /** Of the whole table, or of the partition that its decorator names. */
  public static List<StorageSet> of(TableRef table) {
    StorageSets sets = new StorageSets(table);
    // Listed first, so that a file committed meanwhile is not taken for a pending one.
    sets.listFolder();
    Snapshot snapshot = table.snapshot();
    sets.replayCommits(snapshot.version(), table.table());
    sets.readState(snapshot);
    return sets.ledger.sets().stream()
        .filter(set -> table.decorator().stream().allMatch(time -> sets.isIn(time, set)))
        .toList();
  }

  private boolean isIn(TimePartition time, StorageSet set) {
    String id = set.partitionId().orElse("");
    if (partitioning.time().isPresent()) {
      return (id + "/").startsWith(time.id() + "/");
    }
    String date = time.start().map(start -> start.toLocalDate().toString()).orElse(time.id());
    return ("/" + id + "/")
        .contains("/%s=%s/".formatted(partitioning.timeColumns().get(0).name(), date));
  }

  private void listFolder() {
    Seq<String> partitionColumns = Scala.seq(partitioning.physicalNames());
    Function1<String, Object> isHidden =
        name ->
            name.equals("_change_data")
                || name.startsWith("deletion_vector_")
                || DeltaTableUtils.isHiddenDirectory(partitionColumns, name, true);
    var listing =
        DeltaFileOperations.localListDirs(
            hadoop, Scala.seqOf(log.dataPath().toString()), true, isHidden, isHidden);
    while (listing.hasNext()) {
      SerializableFileStatus file = listing.next();
      if (!file.isDir()) {
        Path path = file.getHadoopPath();
        ledger.found(path.toUri().getPath(), file.length(), partitionOfFolder(path.getParent()));
      }
    }
  }

  private Optional<String> partitionOfFolder(Path folder) {
    Map<String, String> values = new HashMap<>();
    for (Path at = folder; at.depth() > log.dataPath().depth(); at = at.getParent()) {
      String[] pair = at.getName().split("=", 2);
      if (pair.length == 2) {
        String value = ExternalCatalogUtils.unescapePathName(pair[1]);
        boolean isNull = value.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME());
        values.put(ExternalCatalogUtils.unescapePathName(pair[0]), isNull ? "" : value);
      }
    }
    return partitionIds.computeIfAbsent(values, this::partitionId);
  }

  private void replayCommits(long lastVersion, DeltaTableV2 table) {
    List<Tuple2<Object, FileStatus>> commits =
        Scala.<Tuple2<Object, FileStatus>>list(DeltaShim.commitFiles(table).toList()).stream()
            .filter(commit -> (Long) commit._1() <= lastVersion)
            .toList();
    for (var some : Runs.of(commits, commit -> 0, 0, COMMITS_AT_ONCE)) {
      Parallel.map(some, commit -> read((Long) commit._1(), commit._2())).forEach(this::replay);
    }
  }

  /** A commit without its files' statistics, which are most of it. */
  private record Changes(
      StorageSet.Commit commit, Map<String, Optional<String>> added, List<RemoveFile> removed) {}

  private Changes read(long version, FileStatus file) throws IOException {
    List<Action> actions = CommitFiles.read(log, file, hadoop, first -> true);
    Optional<CommitInfo> info = CommitFiles.only(CommitInfo.class, actions).stream().findFirst();
    Instant at = Instant.ofEpochMilli(CommitFiles.committedAtMillis(info, file));
    Map<String, Optional<String>> added = new HashMap<>();
    CommitFiles.only(AddFile.class, actions)
        .forEach(add -> added.put(path(add.path()), partitionId(add)));
    List<RemoveFile> removed = CommitFiles.only(RemoveFile.class, actions);
    removed.forEach(remove -> added.remove(path(remove.path())));
    return new Changes(
        new StorageSet.Commit(version, at, info.map(CommitInfo::operation)), added, removed);
  }

  private void replay(Changes changes) {
    changes.removed.forEach(this::noteRemoval);
    changes.added.forEach((path, partitionId) -> ledger.added(path, partitionId, changes.commit));
  }

  private void noteRemoval(RemoveFile remove) {
    ledger.removed(
        path(remove.path()),
        partitionId(remove),
        Scala.optional(remove.deletionTimestamp())
            .map(millis -> Instant.ofEpochMilli(((Number) millis).longValue())));
  }

  private void readState(Snapshot snapshot) {
    snapshot.tombstones().toLocalIterator().forEachRemaining(this::noteRemoval);
    snapshot
        .allFiles()
        .toLocalIterator()
        .forEachRemaining(file -> ledger.live(path(file.path()), file.size(), partitionId(file)));
  }

  private String path(String inLog) {
    return DeltaFileOperations.absolutePath(log.dataPath().toString(), inLog).toUri().getPath();
  }

  private Optional<String> partitionId(FileAction file) {
    return Optional.ofNullable(file.partitionValues())
        .map(Scala::javaMap)
        .flatMap(values -> partitionIds.computeIfAbsent(values, this::partitionId));
  }

  /** A file from before a change of partitioning has none. */
  private Optional<String> partitionId(Map<String, String> values) {
    try {
      return values.keySet().equals(Set.copyOf(partitioning.physicalNames()))
          ? partitioning.idOf(partitioning.partitionOf(values, zone))
          : Optional.empty();
    } catch (DateTimeException | NumberFormatException strangeFolder) {
      return Optional.empty();
    }
  }
}
