package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.plan.copy.CopyPlan;
import io.deltalayout.plan.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.spark.internal.write.DeltaWriter;
import io.deltalayout.spark.internal.write.FileMover;
import io.deltalayout.spark.internal.write.HistoryEntry;
import io.deltalayout.spark.ops.copy.CopiedPartition;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
  private record Received(List<@Nullable String> partitionValues, WriteMethod method, long bytes) {}

  /** Rewritten files are counted as they are in the source. */
  CopyResult dryRun() {
    Optional<WriteMethod> transfer =
        plan.moved().stream().findFirst().map(file -> mover().expectedMethod(file.source()));
    return new CopyResult(
        OptionalLong.empty(),
        summary(
            plan.files().stream()
                .map(
                    file ->
                        new Received(
                            file.partitionValues(),
                            file.obstacle().isPresent()
                                ? WriteMethod.DELTA_WRITER
                                : transfer.orElseThrow(),
                            file.source().bytes()))
                .toList()));
  }

  /**
   * Copies and commits.
   *
   * @param like the history's entry, to which this adds the source, its version and the partitions
   * @param options of an insert that runs as a copy
   */
  CopyResult run(DeltaOperations.Operation like, Option<DeltaOptions> options) {
    plan.rewritten().forEach(file -> job.txn.route().leftToDelta(file.obstacle().orElseThrow()));
    DeltaWriter deltas =
        new DeltaWriter(job.spark(), job.txn, CopyJob.refusal(job.sourceState.name(), job.target));
    // Rewriting goes first, since it may still find a row that breaks a constraint.
    List<WrittenFile> written =
        new ArrayList<>(
            job.readingSource(
                () ->
                    deltas.insert(
                        plan.rewritten(),
                        PlannedFile::partitionValues,
                        files -> SourceRows.of(job, files))));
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
    parameters.put(
        "partitions",
        JsonUtils.mapper()
            .valueToTree(partitions.stream().flatMap(partition -> partition.id().stream()).toList())
            .toString());
    Map<String, Long> metrics = metrics(written);
    metrics
        .keySet()
        .removeIf(metric -> options.isDefined() && !like.operationMetrics().contains(metric));
    job.txn.showMetrics(metrics);
    long version =
        Committer.change(
            job.target,
            job.txn,
            actions,
            removed,
            new HistoryEntry(like.name(), parameters, like.userMetadata(), true));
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
    Map<PartitionKey, List<Received>> additions =
        received.stream()
            .collect(
                Collectors.groupingBy(
                    file -> partitioning.partitionOf(file.partitionValues, zone)));
    Map<PartitionKey, List<PlannedFile>> sources =
        plan.files().stream()
            .collect(
                Collectors.groupingBy(
                    file -> partitioning.partitionOf(file.partitionValues(), zone)));
    Map<PartitionKey, List<DataFile>> removals =
        removed.stream().map(LiveFile::file).collect(Collectors.groupingBy(DataFile::partition));
    return Stream.concat(sources.keySet().stream(), removals.keySet().stream())
        .distinct()
        .map(
            key ->
                summary(
                    partitioning.idOf(key),
                    sources.getOrDefault(key, List.of()),
                    additions.getOrDefault(key, List.of()),
                    removals.getOrDefault(key, List.of())))
        .sorted(Comparator.comparing(partition -> partition.id().orElse("")))
        .toList();
  }

  private static CopiedPartition summary(
      Optional<String> id, List<PlannedFile> sources, List<Received> added, List<DataFile> gone) {
    List<String> obstacles = sources.stream().flatMap(file -> file.obstacle().stream()).toList();
    Optional<String> note =
        obstacles.stream()
            .distinct()
            .reduce((first, next) -> first + "; " + next)
            .map(why -> "%s of %s files: %s".formatted(obstacles.size(), sources.size(), why));
    return new CopiedPartition(
        id,
        added.stream()
            .map(Received::method)
            .max(Comparator.naturalOrder())
            .map(
                method ->
                    method == WriteMethod.DELTA_WRITER
                        ? CopiedPartition.Method.REWRITE
                        : CopiedPartition.Method.valueOf(method.name())),
        added.size(),
        added.stream().mapToLong(Received::bytes).sum(),
        sources.stream().mapToLong(PlannedFile::rows).sum(),
        gone.size(),
        DataFile.bytes(gone),
        sources.isEmpty() ? Optional.of("emptied: the source lacks this partition") : note);
  }
}
