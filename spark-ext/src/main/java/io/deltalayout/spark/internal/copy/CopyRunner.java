package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.ops.copy.CopiedPartition;
import io.deltalayout.spark.ops.copy.CopiedPartition.Method;
import io.deltalayout.spark.ops.copy.CopyResult;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.PartitionScheme;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.hooks.AutoCompact$;

/**
 * Carries out a plan in one commit. A failure leaves only files that no commit names, for VACUUM:
 * deleting them here would lose data after a commit that landed and reported failure.
 */
final class CopyRunner {
  private final CopyJob job;
  private final CopyPlan plan;
  private final PartitionScheme partitioning;

  CopyRunner(CopyJob job, CopyPlan plan) {
    this.job = job;
    this.plan = plan;
    this.partitioning = job.targetInfo().partitioning();
  }

  private record Received(PartitionKey partition, Method method, long bytes) {}

  /** Rewritten files are counted as they are in the source. */
  CopyResult dryRun() {
    Optional<Method> transfer = new MovedFiles(job, plan).expectedMethod().map(Method::of);
    List<Received> received = new ArrayList<>();
    for (PlannedFile file : plan.files()) {
      Method method = file.obstacle().isPresent() ? Method.REWRITE : transfer.orElseThrow();
      received.add(new Received(file.partition(), method, file.source().file().bytes()));
    }
    return new CopyResult(OptionalLong.empty(), summary(received));
  }

  /**
   * @param otherActions go into the same commit
   */
  CopyResult run(CopyOperation.Statement statement, List<Action> otherActions) {
    List<AddFile> added = new ArrayList<>();
    List<Received> received = new ArrayList<>();
    ZoneId zone = Snapshots.sessionZone(job.spark());
    BiConsumer<AddFile, Method> receive =
        (file, method) -> {
          added.add(file);
          PartitionKey partition =
              partitioning.partitionOf(Scala.javaMap(file.partitionValues()), zone);
          received.add(new Received(partition, method, file.size()));
        };
    // Rewriting goes first, since it may still find a row that breaks a constraint.
    new Rewriter(job)
        .rewrite(plan.rewritten())
        .forEach(file -> receive.accept(file, Method.REWRITE));
    new MovedFiles(job, plan).move((file, method) -> receive.accept(file, Method.of(method)));

    List<Action> actions = new ArrayList<>(otherActions);
    actions.addAll(added);
    plan.removed().forEach(file -> actions.add(file.action().remove()));
    List<CopiedPartition> partitions = summary(received);
    job.txn().registerPostCommitHook(AutoCompact$.MODULE$);
    long version =
        job.txn()
            .commit(
                Scala.seq(actions), new CopyOperation(statement, job, partitions, plan.removed()));
    job.target().refreshCaches();
    return new CopyResult(OptionalLong.of(version), partitions);
  }

  private List<CopiedPartition> summary(List<Received> received) {
    Map<PartitionKey, List<Received>> additions = byPartition(received, Received::partition);
    Map<PartitionKey, List<PlannedFile>> sources =
        byPartition(plan.files(), PlannedFile::partition);
    Map<PartitionKey, List<LiveFile>> removals =
        byPartition(plan.removed(), f -> f.file().partition());
    return Stream.concat(sources.keySet().stream(), removals.keySet().stream())
        .distinct()
        .map(
            partition ->
                summary(
                    partition,
                    sources.getOrDefault(partition, List.of()),
                    additions.getOrDefault(partition, List.of()),
                    removals.getOrDefault(partition, List.of())))
        .sorted(Comparator.comparing(partition -> partition.id().orElse("")))
        .toList();
  }

  private CopiedPartition summary(
      PartitionKey partition,
      List<PlannedFile> sources,
      List<Received> added,
      List<LiveFile> removed) {
    return new CopiedPartition(
        partitioning.idOf(partition),
        added.stream().map(Received::method).max(Comparator.naturalOrder()),
        added.size(),
        added.stream().mapToLong(Received::bytes).sum(),
        sources.stream().mapToLong(PlannedFile::rows).sum(),
        removed.size(),
        removed.stream().mapToLong(file -> file.file().bytes()).sum(),
        note(sources));
  }

  private static Optional<String> note(List<PlannedFile> sources) {
    if (sources.isEmpty()) {
      return Optional.of("emptied: the source lacks this partition");
    }
    List<String> obstacles = sources.stream().flatMap(file -> file.obstacle().stream()).toList();
    return obstacles.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s of %s files: %s"
                .formatted(
                    obstacles.size(),
                    sources.size(),
                    obstacles.stream().distinct().collect(Collectors.joining("; "))));
  }

  private static <T> Map<PartitionKey, List<T>> byPartition(
      List<T> items, Function<T, PartitionKey> key) {
    return items.stream().collect(Collectors.groupingBy(key));
  }
}
