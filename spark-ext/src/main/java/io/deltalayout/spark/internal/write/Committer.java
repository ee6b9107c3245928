package io.deltalayout.spark.internal.write;

import io.deltalayout.LayoutException;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.RowTracking$;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.hooks.AutoCompact$;
import scala.Option;

/**
 * Commits every statement of ours. It deletes no file, whatever happens: a commit that reported a
 * conflict may have landed. Files that no commit names are left to VACUUM.
 */
public final class Committer {
  private static final int MAX_ATTEMPTS = 10;
  private static final Pattern WRITING_RULE =
      Pattern.compile("(?i)delta\\.(.*rowTracking.*|.*iceberg.*|columnMapping\\.mode)");

  private final TableRef table;
  private final List<Expression> partitionFilters;

  /** Delta checks each commit against everything after this snapshot. */
  private Snapshot base;

  /** Holds for the planned files that {@link #base} still has. */
  private Predicate<LiveFile> isLive = file -> true;

  /** Some files, and those that hold the same rows. */
  public record Replacement(List<LiveFile> removed, List<LiveFile> added, WriteMethod method) {
    /** The new files get these tags, and go to a table that is partitioned so. */
    public static Replacement of(
        List<LiveFile> removed,
        List<WrittenFile> written,
        Map<String, String> tags,
        PartitionScheme partitioning,
        ZoneId zone) {
      List<LiveFile> added = new ArrayList<>();
      for (WrittenFile file : written) {
        AddFile action = action(file.withTags(tags), partitioning, false);
        added.add(new LiveFile(action, Snapshots.dataFile(action, partitioning, zone)));
      }
      return new Replacement(
          removed, added, written.isEmpty() ? WriteMethod.REORDER : written.get(0).method());
    }

    /** For one file under a new name, which keeps its deletion vector and row ids. */
    public Replacement ofTheSameBytes() {
      DataFile file = added.get(0).file();
      AddFile action =
          DeltaShim.listed(added.get(0).action(), file.path(), removed.get(0).action());
      DataFile listed = file.with(file.bytes(), action.numDeletedRecords(), file.tags());
      return new Replacement(removed, List.of(new LiveFile(action, listed)), method);
    }
  }

  /**
   * For replacements that give way to other writers.
   *
   * @param partitionFilters select at least the files to be replaced
   */
  public Committer(TableRef table, Snapshot planned, List<Expression> partitionFilters) {
    this.table = table;
    this.base = planned;
    this.partitionFilters = partitionFilters;
  }

  /** The action for a new file. Delta assigns its row ids at the commit. */
  public static AddFile action(
      WrittenFile file, PartitionScheme partitioning, boolean changesRows) {
    var values = Scala.map(partitioning.byName(file.partitionValues()));
    var tags = Scala.map(file.tags());
    return DeltaShim.addFile(
        file.path(),
        values,
        file.bytes(),
        file.modifiedAtMillis(),
        changesRows,
        file.stats(),
        tags);
  }

  /** Commits a change of rows or of metadata. A conflict fails it. */
  public static long change(
      TableRef table,
      LayoutTransaction txn,
      List<? extends Action> added,
      List<LiveFile> removed,
      DeltaOperations.Operation operation) {
    List<Action> actions = new ArrayList<>(added);
    removed.forEach(file -> actions.add(file.action().remove()));
    if (added.stream().anyMatch(AddFile.class::isInstance)) {
      // Delta's writer does this, and may not have run.
      txn.registerPostCommitHook(AutoCompact$.MODULE$);
    }
    txn.trackFilesRead(Scala.seq(LiveFile.actions(removed)));
    long version = txn.commit(Scala.seq(actions), operation);
    table.refreshCaches();
    return version;
  }

  /** Commits replacements that change no row. A conflict fails it. */
  public static long rearrange(
      TableRef table,
      LayoutTransaction txn,
      List<Replacement> replacements,
      DeltaOperations.Operation operation) {
    List<Action> actions = new ArrayList<>();
    List<AddFile> read = new ArrayList<>();
    for (Replacement each : replacements) {
      requireSameRowCount(table, each);
      actions.addAll(LiveFile.actions(each.added));
      read.addAll(LiveFile.actions(each.removed));
    }
    long now = System.currentTimeMillis();
    read.forEach(file -> actions.add(file.removeWithTimestamp(now, false)));
    // Only files are recorded as read, and no predicate, so that no append need be a conflict.
    txn.trackFilesRead(Scala.seq(read));
    var tags =
        RowTracking$.MODULE$.addPreservedRowTrackingTagIfNotSet(txn.snapshot(), Scala.emptyMap());
    return txn.commit(Scala.seq(actions), operation, tags);
  }

  /**
   * Commits those replacements whose files no other writer has changed, and returns them.
   *
   * @param describe gives an attempt's entry in the history
   */
  public List<Replacement> rearrangeOrYield(
      List<Replacement> batch,
      BiFunction<LayoutTransaction, List<Replacement>, DeltaOperations.Operation> describe) {
    for (int attempt = 1; ; attempt++) {
      List<Replacement> valid =
          batch.stream().filter(each -> each.removed.stream().allMatch(isLive)).toList();
      try {
        if (!valid.isEmpty()) {
          LayoutTransaction txn = table.startTransaction(base);
          rearrange(table, txn, valid, describe.apply(txn, valid));
        }
        return valid;
      } catch (ConcurrentModificationException conflict) {
        Snapshot latest = table.snapshot();
        if (attempt == MAX_ATTEMPTS || !writesTheSameFiles(latest)) {
          throw conflict;
        }
        moveTo(latest);
      }
    }
  }

  /** Files stay valid when the schema evolves, but not when the rules for writing them change. */
  private boolean writesTheSameFiles(Snapshot latest) {
    return latest.metadata().id().equals(base.metadata().id())
        && latest.protocol().equals(base.protocol())
        && latest.metadata().partitionColumns().equals(base.metadata().partitionColumns())
        && writingRules(latest).equals(writingRules(base));
  }

  private static Map<String, String> writingRules(Snapshot snapshot) {
    Map<String, String> properties = Snapshots.properties(snapshot.metadata());
    properties.keySet().removeIf(WRITING_RULE.asMatchPredicate().negate());
    return properties;
  }

  private void moveTo(Snapshot latest) {
    Set<List<Object>> live =
        LiveFiles.list(table.spark(), latest, partitionFilters).stream()
            .map(Committer::identity)
            .collect(Collectors.toSet());
    isLive = file -> live.contains(identity(file));
    base = latest;
  }

  private static List<Object> identity(LiveFile file) {
    AddFile action = file.action();
    Option<String> vector = action.getDeletionVectorUniqueId();
    return List.of(action.path(), vector, action.baseRowId(), action.partitionValues());
  }

  private static void requireSameRowCount(TableRef table, Replacement replacement) {
    OptionalLong before = DataFile.liveRows(LiveFile.files(replacement.removed));
    OptionalLong after = DataFile.liveRows(LiveFile.files(replacement.added));
    if (before.isPresent() && after.isPresent() && !before.equals(after)) {
      throw LayoutException.of(
          "Stopped rewriting %s: the log counts %s rows in a group of files that starts with %s, but %s were read. The group is unchanged. Check those files and their statistics.",
          table.name(),
          before.getAsLong(),
          replacement.removed.get(0).file().path(),
          after.getAsLong());
    }
  }
}
