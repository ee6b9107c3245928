package io.deltalayout.spark.internal.repartition;

import io.deltalayout.log.LogHistory;
import io.deltalayout.plan.repartition.PartitionChange;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.ops.repartition.RepartitionResult;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.GeneratedColumnsTableFeature$;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.RowTracking$;
import org.apache.spark.sql.delta.TableFeature;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;

/**
 * Changes a table's partitioning in one commit that changes no row. A failure leaves only files
 * that no commit names, for VACUUM.
 */
public final class ChangePartitioning {
  private final TableRef table;
  private final Change change;
  private final List<LiveFile> files;
  private final FilePlan plan;

  private ChangePartitioning(TableRef table, Change change, List<LiveFile> files) {
    this.table = table;
    this.change = change;
    this.files = files;
    this.plan = FilePlan.of(change, files);
  }

  /** Refuses what cannot be done, and plans the rest against the table as it is now. */
  public static ChangePartitioning prepare(TableRef table, RepartitionRequest asked) {
    table.requireUndecorated("ALTER TABLE");
    OptimisticTransaction txn = table.startTransaction();
    txn.deltaLog().protocolWrite(txn.protocol());
    TableState before = table.describe(txn.snapshot());
    RepartitionRequest request = asked.on(before);
    NewMetadata builder = new NewMetadata(before, txn.metadata(), request);
    Metadata proposed = builder.build();
    PartitionScheme target = describe(before, proposed).partitioning();
    Optional<TableColumn> timeSource = timeSource(before, request);
    if (target.sqlItems().equals(before.partitioning().sqlItems()) && request.from().isEmpty()) {
      return new ChangePartitioning(
          table, new Change(table.spark(), txn, before, before, timeSource, false), List.of());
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
    Change change =
        new Change(
            table.spark(),
            txn,
            before,
            describe(before, txn.metadata()),
            timeSource,
            builder.readopts());
    return new ChangePartitioning(
        table, change, LiveFiles.listToMove(table.spark(), txn.snapshot(), List.of()));
  }

  private static TableState describe(TableState table, Metadata metadata) {
    return TableState.of(
        table.name(),
        table.location(),
        table.version(),
        metadata.schemaString(),
        Scala.list(metadata.partitionColumns()),
        Scala.javaMap(metadata.configuration()),
        table.features());
  }

  private static Optional<TableColumn> timeSource(TableState table, RepartitionRequest request) {
    if (request.from().isEmpty()) {
      return request.time().flatMap(TimePartitioning::column).flatMap(table.schema()::find);
    }
    if (request.time().filter(TimePartitioning::isByIngestion).isEmpty()) {
      throw Change.refusal(
          table,
          "FROM gives rows their ingestion time, so it needs a transform of _PARTITIONTIME.");
    }
    String name = request.from().get();
    return Optional.of(
        table
            .schema()
            .find(name)
            .filter(column -> column.type().isTime())
            .orElseThrow(
                () ->
                    Change.refusal(
                        table,
                        "FROM needs a top-level DATE or TIMESTAMP column, and %s is none."
                            .formatted(name))));
  }

  private static void refuseIfUnsafe(PartitionChange change, boolean force, DeltaLog log) {
    Optional<String> obstacle = change.obstacle();
    if (obstacle.isPresent()) {
      throw Change.refusal(change.table(), obstacle.get() + ".");
    }
    Optional<String> danger =
        force
            ? Optional.empty()
            : change.danger(new LogHistory(change.table(), log.newDeltaHadoopConf()));
    if (danger.isPresent()) {
      throw Change.refusal(change.table(), danger.get() + ". If that is intended, add FORCE.");
    }
  }

  /** Without the feature, Delta would quietly drop the stored columns' expressions. */
  private static void supportGeneratedColumns(OptimisticTransaction txn) {
    TableFeature feature = GeneratedColumnsTableFeature$.MODULE$;
    if (!txn.protocol().isFeatureSupported(feature)) {
      txn.updateProtocol(
          txn.protocol().merge(Scala.seq(List.of(Protocol.forTableFeature(feature)))));
    }
  }

  /** What {@link #run} would do. It reads the log and file footers, and changes nothing. */
  public RepartitionResult dryRun() {
    return new RepartitionResult(OptionalLong.empty(), plan.steps());
  }

  public RepartitionResult run() {
    if (change.after().equals(change.before()) && files.isEmpty()) {
      return dryRun();
    }
    // Rewriting goes first, since it may still find a row that cannot be placed.
    List<AddFile> added =
        new ArrayList<>(
            new Rewrite(change)
                .write(plan.rewrittenFiles(), files.stream().map(LiveFile::file).toList()));
    added.addAll(new Reuse(change).place(plan.reused()));
    refuseIfTooMany(added);
    List<Action> actions = new ArrayList<>(added);
    long now = System.currentTimeMillis();
    files.forEach(file -> actions.add(file.action().removeWithTimestamp(now, false)));
    OptimisticTransaction txn = change.txn();
    // A cached query cannot be planned again with the old partitioning.
    SparkShim.dropCaches(table.spark(), table.table().toLogicalRelation());
    long version =
        txn.commit(
            Scala.seq(actions),
            new RepartitionOperation(change, plan, added.size()),
            RowTracking$.MODULE$.addPreservedRowTrackingTagIfNotSet(
                txn.snapshot(), Scala.map(Map.<String, String>of())));
    Manifests.renewIfKept(table, txn);
    return new RepartitionResult(OptionalLong.of(version), plan.steps());
  }

  private void refuseIfTooMany(List<AddFile> added) {
    long partitions = added.stream().map(AddFile::partitionValues).distinct().count();
    int limit = change.before().get(LayoutProperty.MAX_PARTITIONS).orElse(Integer.MAX_VALUE);
    if (partitions > limit) {
      throw Change.refusal(
          change.before(),
          "it would have %s partitions, and its layout.maxPartitions is %s. Choose a coarser partitioning, or raise the limit."
              .formatted(partitions, limit));
    }
  }
}
