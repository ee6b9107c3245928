package io.deltalayout.spark.internal.repartition;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.log.LogHistory;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.plan.FileTask;
import io.deltalayout.plan.repartition.PartitionChange;
import io.deltalayout.plan.repartition.RepartitionPlan;
import io.deltalayout.plan.repartition.RepartitionPlanner;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.spark.internal.write.FileMover;
import io.deltalayout.spark.internal.write.FileSettings;
import io.deltalayout.spark.internal.write.Footers;
import io.deltalayout.spark.internal.write.HistoryEntry;
import io.deltalayout.spark.internal.write.TableWriter;
import io.deltalayout.spark.ops.repartition.RepartitionResult;
import io.deltalayout.spark.ops.repartition.RepartitionResult.Step;
import io.deltalayout.spark.ops.repartition.RepartitionResult.Treatment;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.GeneratedColumnsTableFeature$;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.TableFeature;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;
import scala.Option;

/** Changes a table's partitioning in one commit that changes no row. */
public record ChangePartitioning(
    TableRef table,
    LayoutTransaction txn,
    RepartitionPlanner planner,
    List<LiveFile> files,
    RepartitionPlan plan) {

  static LayoutException refusal(TableState table, String causeAndWayOut) {
    return new LayoutException(RepartitionPlanner.refusal(table) + causeAndWayOut);
  }

  /** Refuses what cannot be done, and plans the rest against the table as it is now. */
  public static ChangePartitioning prepare(TableRef table, RepartitionRequest asked) {
    table.requireUndecorated("ALTER TABLE");
    LayoutTransaction txn = table.startTransaction();
    txn.deltaLog().protocolWrite(txn.protocol());
    TableState before = table.describe(txn.snapshot());
    RepartitionRequest request = asked.on(before);
    NewMetadata builder = new NewMetadata(before, txn.metadata(), request);
    Metadata proposed = builder.build();
    PartitionScheme target =
        Snapshots.describe(before.name(), txn.deltaLog(), 0, proposed, txn.protocol())
            .partitioning();
    Optional<TableColumn> timeSource = timeSource(before, request);
    if (target.sqlItems().equals(before.partitioning().sqlItems()) && request.from().isEmpty()) {
      return plan(
          table, txn, new RepartitionPlanner(before, before, timeSource, false, false), List.of());
    }
    refuseIfUnsafe(
        new PartitionChange(before, target, request.from().isPresent()),
        request.force(),
        txn.deltaLog());
    if (target.time().isPresent() && !target.isByIngestion()) {
      supportGeneratedColumns(txn);
    }
    txn.updateMetadata(proposed, false);
    // Any file that another writer adds meanwhile has the old partition values.
    txn.readWholeTable();
    boolean hasOwnHours =
        builder.readopts() && before.schema().find(TimePartitioning.HOUR_COLUMN).isPresent();
    boolean mayEncrypt = new FileSettings(txn.deltaLog(), txn.metadata()).mayEncrypt();
    var planner = new RepartitionPlanner(before, txn.table(), timeSource, hasOwnHours, mayEncrypt);
    return plan(
        table, txn, planner, LiveFiles.listToMove(table.spark(), txn.snapshot(), List.of()));
  }

  private static ChangePartitioning plan(
      TableRef table, LayoutTransaction txn, RepartitionPlanner planner, List<LiveFile> files) {
    Function<DataFile, LiveFile> live = LiveFile.index(files);
    List<String> demoted =
        planner.demoted().stream().map(column -> column.physicalPath().get(0)).toList();
    RepartitionPlan plan =
        planner.plan(
            LiveFile.files(files),
            file -> live.apply(file).partitionValues(planner.before().partitioning()),
            some -> Footers.read(table.spark(), txn.deltaLog(), some, demoted),
            table.spark().sparkContext().defaultParallelism());
    return new ChangePartitioning(table, txn, planner, files, plan);
  }

  private static Optional<TableColumn> timeSource(TableState table, RepartitionRequest request) {
    if (request.from().isEmpty()) {
      return request.time().flatMap(TimePartitioning::column).flatMap(table.schema()::find);
    }
    if (request.time().filter(TimePartitioning::isByIngestion).isEmpty()) {
      throw refusal(
          table,
          "FROM gives rows their ingestion time, so it needs a transform of _PARTITIONTIME.");
    }
    String name = request.from().get();
    Optional<TableColumn> time = table.schema().find(name).filter(found -> found.type().isTime());
    if (time.isEmpty()) {
      throw refusal(
          table,
          "FROM needs a top-level DATE or TIMESTAMP column, and %s is none.".formatted(name));
    }
    return time;
  }

  private static void refuseIfUnsafe(PartitionChange change, boolean force, DeltaLog log) {
    Optional<String> obstacle = change.obstacle();
    if (obstacle.isPresent()) {
      throw refusal(change.table(), obstacle.get() + ".");
    }
    Optional<String> danger =
        force
            ? Optional.empty()
            : change.danger(new LogHistory(change.table(), log.newDeltaHadoopConf()));
    if (danger.isPresent()) {
      throw refusal(change.table(), danger.get() + ". If that is intended, add FORCE.");
    }
  }

  /** Without the feature, Delta would quietly drop the stored columns' expressions. */
  private static void supportGeneratedColumns(OptimisticTransaction txn) {
    TableFeature feature = GeneratedColumnsTableFeature$.MODULE$;
    if (!txn.protocol().isFeatureSupported(feature)) {
      txn.updateProtocol(txn.protocol().merge(Scala.seqOf(Protocol.forTableFeature(feature))));
    }
  }

  /** What {@link #run} would do. It reads the log and file footers, and changes nothing. */
  public RepartitionResult dryRun() {
    return new RepartitionResult(OptionalLong.empty(), steps());
  }

  private List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    List<DataFile> reused = plan.reused().stream().map(RepartitionPlan.Reused::file).toList();
    if (!reused.isEmpty()) {
      steps.add(new Step(Treatment.REUSE, reused.size(), DataFile.bytes(reused), Optional.empty()));
    }
    plan.rewritten()
        .forEach(
            (why, its) ->
                steps.add(
                    new Step(
                        Treatment.REWRITE, its.size(), DataFile.bytes(its), Optional.of(why))));
    return steps;
  }

  public RepartitionResult run() {
    if (planner.after().equals(planner.before()) && files.isEmpty()) {
      return dryRun();
    }
    Function<DataFile, LiveFile> live = LiveFile.index(files);
    // Rewriting goes first, since it may still find a row that cannot be placed.
    List<Committer.Replacement> replacements = rewrite(live);
    replacements.addAll(reuse(live));
    List<PartitionKey> added =
        replacements.stream()
            .flatMap(each -> each.added().stream())
            .map(file -> file.file().partition())
            .toList();
    refuseIfTooMany(added.stream().distinct().count());
    // A cached query cannot be planned again with the old partitioning.
    SparkShim.dropCaches(table.spark(), table.table().toLogicalRelation());
    long reused = plan.reused().size();
    Map<String, Long> metrics = new HashMap<>(Map.of("numAddedFiles", (long) added.size()));
    metrics.putAll(Map.of("numReusedFiles", reused, "numRewrittenFiles", files.size() - reused));
    txn.showMetrics(metrics);
    Map<String, Object> parameters =
        Map.of(
            "from",
            String.join(", ", planner.before().partitioning().sqlItems()),
            "to",
            String.join(", ", planner.after().partitioning().sqlItems()));
    HistoryEntry entry =
        new HistoryEntry(PartitionChange.OPERATION, parameters, Option.empty(), false);
    long version = Committer.rearrange(table, txn, replacements, entry);
    Manifests.renewIfKept(table, txn);
    return new RepartitionResult(OptionalLong.of(version), steps());
  }

  private List<Committer.Replacement> rewrite(Function<DataFile, LiveFile> live) {
    TableWriter writer = new TableWriter(table.spark(), txn);
    Optional<String> ownHours =
        Optional.of("the time lies in two columns")
            .filter(unused -> planner.hasOwnHours() && !files.isEmpty());
    Map<FileTask, List<WrittenFile>> done =
        writer.leavesToDelta(ownHours) ? Map.of() : writer.run(plan.tasks(), live);
    List<Committer.Replacement> replacements = new ArrayList<>();
    List<LiveFile> left = new ArrayList<>();
    for (FileTask task : plan.tasks()) {
      List<LiveFile> inputs = task.entries().stream().map(live).toList();
      Optional.ofNullable(done.get(task))
          .ifPresentOrElse(
              written -> replacements.add(replace(inputs, written)), () -> left.addAll(inputs));
    }
    if (!left.isEmpty()) {
      ShuffledSplit shuffled = new ShuffledSplit(table.spark(), txn, planner);
      replacements.add(replace(left, shuffled.write(left, LiveFile.files(files))));
    }
    return replacements;
  }

  private Committer.Replacement replace(List<LiveFile> inputs, List<WrittenFile> written) {
    Map<String, String> tags = FileTags.unclustered(LiveFile.files(inputs));
    ZoneId zone = Snapshots.sessionZone(table.spark());
    return Committer.Replacement.of(inputs, written, tags, planner.after().partitioning(), zone);
  }

  /**
   * Gives files a second name in their new partition, with the same deletion vector and row ids.
   * RESTORE leaves alone every file whose name is in both versions, so under its old name a file
   * would keep its new partition values when the change is undone.
   */
  private List<Committer.Replacement> reuse(Function<DataFile, LiveFile> live) {
    List<FileMover.Order> orders = new ArrayList<>();
    for (RepartitionPlan.Reused each : plan.reused()) {
      Map<String, String> tags = new HashMap<>(each.file().tags());
      tags.keySet().removeIf(LayoutProperty::isLayoutKey);
      orders.add(new FileMover.Order(each.file(), each.partition(), each.stats(), tags));
    }
    Iterator<WrittenFile> moved =
        new FileMover(table.spark(), txn.deltaLog(), txn).move(orders).iterator();
    return orders.stream()
        .map(
            order ->
                replace(List.of(live.apply(order.file())), List.of(moved.next())).ofTheSameBytes())
        .toList();
  }

  private void refuseIfTooMany(long partitions) {
    int limit = planner.before().get(LayoutProperty.MAX_PARTITIONS).orElse(Integer.MAX_VALUE);
    if (partitions > limit) {
      throw refusal(
          planner.before(),
          "it would have %s partitions, and its layout.maxPartitions is %s. Choose a coarser partitioning, or raise the limit."
              .formatted(partitions, limit));
    }
  }
}
