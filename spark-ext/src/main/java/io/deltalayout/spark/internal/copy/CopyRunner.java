package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.plan.copy.CopyPlan;
import io.deltalayout.plan.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.spark.internal.write.FileMover;
import io.deltalayout.spark.internal.write.HistoryEntry;
import io.deltalayout.spark.internal.write.StockWriter;
import io.deltalayout.spark.ops.copy.CopiedPartition;
import io.deltalayout.spark.ops.copy.CopiedPartition.Method;
import io.deltalayout.spark.ops.copy.CopyResult;
import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TimeText;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.util.JsonUtils;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Carries out a plan in one commit.
 *
 * @param removed the target's files that the copy replaces
 * @param keepsLayout whether the files keep the ingestion times and clustering that they have in
 *     the source; otherwise their rows arrive now, as an insert's do
 */
record CopyRunner(CopyJob job, CopyPlan plan, List<LiveFile> removed, boolean keepsLayout) {
  private static final String EMPTIED = "emptied: the source lacks this partition";

  private record Received(List<@Nullable String> partitionValues, WriteMethod method, long bytes) {}

  /** Rewritten files are counted as they are in the source. */
  CopyResult dryRun() {
    Optional<WriteMethod> transfer =
        plan.moved().stream().findFirst().map(file -> mover().expectedMethod(file.source()));
    List<Received> received = new ArrayList<>();
    for (PlannedFile file : plan.files()) {
      WriteMethod method =
          file.obstacle().isEmpty() ? transfer.orElseThrow() : WriteMethod.DELTA_WRITER;
      received.add(new Received(file.partitionValues(), method, file.source().bytes()));
    }
    return new CopyResult(OptionalLong.empty(), summary(received));
  }

  /**
   * Copies and commits.
   *
   * @param like the history's entry, to which this adds the source, its version and the partitions
   * @param options of an insert that runs as a copy
   */
  CopyResult run(DeltaOperations.Operation like, Option<DeltaOptions> options) {
    plan.rewritten().forEach(file -> job.txn.route().leftToDelta(file.obstacle().orElseThrow()));
    StockWriter deltas =
        new StockWriter(job.spark(), job.txn, CopyJob.refusal(job.sourceState.name(), job.target));
    // Rewriting goes first, since it may still find a row that breaks a constraint.
    Supplier<List<WrittenFile>> rewrite =
        () ->
            deltas.insert(
                plan.rewritten(), PlannedFile::partitionValues, some -> SourceRows.of(job, some));
    List<WrittenFile> written = new ArrayList<>(job.readingSource(rewrite));
    written.addAll(job.readingSource(() -> mover().move(orders())));
    List<CopiedPartition> partitions =
        summary(
            written.stream()
                .map(file -> new Received(file.partitionValues(), file.method(), file.bytes()))
                .toList());

    PartitionScheme partitioning = job.txn.table().partitioning();
    List<Action> actions = job.idempotenceActions(options);
    written.forEach(file -> actions.add(Committer.action(file, partitioning, true)));
    Map<String, Object> parameters = Scala.javaMap(like.parameters());
    parameters.put("source", job.sourceState.name());
    parameters.put("sourceVersion", job.source.version());
    List<String> ids = partitions.stream().flatMap(partition -> partition.id().stream()).toList();
    parameters.put("partitions", JsonUtils.mapper().valueToTree(ids).toString());
    Map<String, Long> metrics = metrics(written);
    if (options.isDefined()) {
      metrics.keySet().retainAll(Scala.list(like.operationMetrics()));
    }
    job.txn.showMetrics(metrics);
    HistoryEntry entry = new HistoryEntry(like.name(), parameters, like.userMetadata(), true);
    long version = Committer.change(job.target, job.txn, actions, removed, entry);
    return new CopyResult(OptionalLong.of(version), partitions);
  }

  private FileMover mover() {
    return new FileMover(job.spark(), job.source.deltaLog(), job.txn);
  }

  private List<FileMover.Order> orders() {
    long now = TimeText.epochMicros(Instant.now());
    List<FileMover.Order> orders = new ArrayList<>();
    for (PlannedFile file : plan.moved()) {
      // A microsecond apart, so that files which arrive now keep the order that they had.
      OptionalLong arrival =
          keepsLayout ? OptionalLong.empty() : OptionalLong.of(now + orders.size());
      orders.add(
          new FileMover.Order(
              file.source(), file.partitionValues(), file.stats(), file.tags(arrival)));
    }
    return orders;
  }

  private Map<String, Long> metrics(List<WrittenFile> written) {
    Map<String, Long> metrics = new HashMap<>();
    metrics.put("numFiles", (long) written.size());
    metrics.put("numOutputBytes", written.stream().mapToLong(WrittenFile::bytes).sum());
    metrics.put("numOutputRows", plan.files().stream().mapToLong(PlannedFile::rows).sum());
    metrics.put("numRemovedFiles", (long) removed.size());
    metrics.put("numRemovedBytes", DataFile.bytes(LiveFile.files(removed)));
    // Delta's name for the rows that a write carries over from the files that it removes.
    metrics.put("numCopiedRows", 0L);
    metrics.put("numAddedChangeFiles", 0L);
    DataFile.liveRows(LiveFile.files(removed))
        .ifPresent(rows -> metrics.put("numDeletedRows", rows));
    return metrics;
  }

  private List<CopiedPartition> summary(List<Received> received) {
    PartitionScheme partitioning = job.txn.table().partitioning();
    ZoneId zone = Snapshots.sessionZone(job.spark());
    Map<PartitionKey, Tally> tallies = new HashMap<>();
    Function<PartitionKey, Tally> at = key -> tallies.computeIfAbsent(key, unused -> new Tally());
    plan.files()
        .forEach(f -> at.apply(partitioning.partitionOf(f.partitionValues(), zone)).sources.add(f));
    received.forEach(f -> at.apply(partitioning.partitionOf(f.partitionValues, zone)).added.add(f));
    LiveFile.files(removed).forEach(file -> at.apply(file.partition()).gone.add(file));
    return tallies.entrySet().stream()
        .map(each -> each.getValue().as(partitioning.idOf(each.getKey())))
        .sorted(Comparator.comparing(partition -> partition.id().orElse("")))
        .toList();
  }

  /** What one partition of the target gets and loses. */
  private record Tally(List<PlannedFile> sources, List<Received> added, List<DataFile> gone) {
    Tally() {
      this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    CopiedPartition as(Optional<String> id) {
      List<String> obstacles = sources.stream().flatMap(file -> file.obstacle().stream()).toList();
      Optional<String> note =
          obstacles.stream()
              .distinct()
              .reduce((first, next) -> first + "; " + next)
              .map(why -> "%s of %s files: %s".formatted(obstacles.size(), sources.size(), why))
              .or(() -> Optional.of(EMPTIED).filter(unused -> sources.isEmpty()));
      Optional<WriteMethod> dearest = added.stream().map(Received::method).max(Enum::compareTo);
      Optional<Method> method =
          dearest.map(
              it -> it == WriteMethod.DELTA_WRITER ? Method.REWRITE : Method.valueOf(it.name()));
      long bytes = added.stream().mapToLong(Received::bytes).sum();
      long rows = sources.stream().mapToLong(PlannedFile::rows).sum();
      return new CopiedPartition(
          id, method, added.size(), bytes, rows, gone.size(), DataFile.bytes(gone), note);
    }
  }
}
