package io.deltalayout.spark.internal.write;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.Goal;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.optimize.OptimizeOperation;
import io.deltalayout.spark.internal.optimize.OptimizeOutcome;
import io.deltalayout.spark.internal.optimize.Rewrite;
import io.deltalayout.spark.internal.optimize.Selection;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.RowTracking$;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;

/**
 * Commits batches of rewrites, and drops those whose files another writer has changed. It leaves
 * their output to VACUUM, because a commit that reported a conflict may have landed.
 */
public final class Committer {
  private static final int MAX_ATTEMPTS = 10;

  private final TableRef table;
  private final Selection selection;
  private final Goal goal;
  private final boolean auto;

  /** Delta checks each commit against everything after this snapshot. */
  private Snapshot base;

  /** Holds for the planned files that {@link #base} still has. */
  private Predicate<LiveFile> isLive = file -> true;

  public Committer(TableRef table, Snapshot planned, Selection selection, Goal goal, boolean auto) {
    this.table = table;
    this.base = planned;
    this.selection = selection;
    this.goal = goal;
    this.auto = auto;
  }

  public OptimizeOutcome commit(List<Rewrite> batch) {
    batch.forEach(this::requireSameRowCount);
    List<Rewrite> valid = batch;
    for (int attempt = 1; ; attempt++) {
      valid = valid.stream().filter(r -> r.removed().stream().allMatch(isLive)).toList();
      OptimizeOutcome outcome =
          new OptimizeOutcome(valid, valid.isEmpty() ? 0 : 1, batch.size() - valid.size());
      try {
        if (!valid.isEmpty()) {
          commitOnce(outcome);
        }
        return outcome;
      } catch (ConcurrentModificationException conflict) {
        Snapshot latest = table.snapshot();
        if (attempt == MAX_ATTEMPTS || !writesTheSameFiles(latest)) {

          throw conflict;
        }
        moveTo(latest);
      }
    }
  }

  private void commitOnce(OptimizeOutcome outcome) {
    OptimisticTransaction transaction = table.startTransaction(base);
    long now = System.currentTimeMillis();
    List<AddFile> read = new ArrayList<>();
    List<Action> actions = new ArrayList<>();
    for (Rewrite rewrite : outcome.rewrites()) {
      rewrite.added().forEach(file -> actions.add(file.action()));
      rewrite.removed().forEach(file -> read.add(file.action()));
    }
    read.forEach(file -> actions.add(file.removeWithTimestamp(now, false)));
    // Only files are recorded as read, and no predicate, so that no append is a conflict.
    transaction.trackFilesRead(Scala.seq(read));
    transaction.commit(
        Scala.seq(actions),
        new OptimizeOperation(selection.all(), goal, auto, outcome),
        RowTracking$.MODULE$.addPreservedRowTrackingTagIfNotSet(base, Scala.map(Map.of())));
  }

  /** Files stay valid when the schema evolves, but not when the rules for writing them change. */
  private boolean writesTheSameFiles(Snapshot latest) {
    return latest.metadata().id().equals(base.metadata().id())
        && latest.protocol().equals(base.protocol())
        && latest.metadata().partitionColumns().equals(base.metadata().partitionColumns())
        && writingRules(latest).equals(writingRules(base));
  }

  private static Map<String, String> writingRules(Snapshot snapshot) {
    Map<String, String> properties = Scala.javaMap(snapshot.metadata().configuration());
    properties
        .keySet()
        .removeIf(
            key -> !key.matches("(?i)delta\\.(.*rowTracking.*|.*iceberg.*|columnMapping\\.mode)"));
    return properties;
  }

  private void moveTo(Snapshot latest) {
    Set<List<Object>> live =
        LiveFiles.list(table.spark(), latest, selection.onPartitions()).stream()
            .map(Committer::identity)
            .collect(Collectors.toSet());
    isLive = file -> live.contains(identity(file));
    base = latest;
  }

  private static List<Object> identity(LiveFile file) {
    AddFile action = file.action();
    return List.of(
        action.path(),
        action.getDeletionVectorUniqueId(),
        action.baseRowId(),
        action.partitionValues());
  }

  private void requireSameRowCount(Rewrite rewrite) {
    OptionalLong before = Rewrite.liveRows(rewrite.removed());
    OptionalLong after = Rewrite.liveRows(rewrite.added());
    if (before.isPresent() && after.isPresent() && !before.equals(after)) {
      throw new LayoutException(
          ("Stopped optimizing %s: the log counts %s rows in a group of files that starts with %s, but"
                  + " %s were read. The group is unchanged. Check those files and their statistics.")
              .formatted(
                  table.name(),
                  before.getAsLong(),
                  rewrite.removed().get(0).file().path(),
                  after.getAsLong()));
    }
  }
}
