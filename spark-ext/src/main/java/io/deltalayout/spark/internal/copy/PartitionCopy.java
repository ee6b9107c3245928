package io.deltalayout.spark.internal.copy;

import io.deltalayout.LayoutException;
import io.deltalayout.copy.CopyOptions;
import io.deltalayout.copy.CopyOptions.Mode;
import io.deltalayout.plan.copy.CopyPlan;
import io.deltalayout.plan.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.HistoryEntry;
import io.deltalayout.spark.ops.copy.CopyResult;
import io.deltalayout.table.TableState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import scala.Option;

/**
 * {@code COPY PARTITIONS}: each selected partition of one snapshot of the source replaces, or adds
 * to, the same partition of the target.
 *
 * @param where unresolved, on the source's partition columns
 */
public record PartitionCopy(
    TableRef source,
    OptionalLong sourceVersion,
    TableRef target,
    Optional<Expression> where,
    CopyOptions options) {
  public CopyResult run() {
    CopyJob job = start();
    if (job.isAlreadyCommitted(Option.empty())) {
      return CopyResult.NOTHING;
    }
    CopyRunner runner = plan(job);
    return runner.plan().files().isEmpty() && runner.removed().isEmpty()
        ? CopyResult.NOTHING
        : runner.run(historyEntry(), Option.empty());
  }

  /** Plans and checks as {@link #run} does, and changes nothing. */
  public CopyResult dryRun() {
    return plan(start()).dryRun();
  }

  private CopyJob start() {
    boolean selects =
        where.isPresent() || source.decorator().isPresent() || target.decorator().isPresent();
    if (options.deleteMissing() && !selects) {
      throw refusal("deleteMissing needs WHERE or a decorator, to say which partitions may go.");
    }
    if (options.deleteMissing() && options.mode() != Mode.OVERWRITE) {
      throw refusal("deleteMissing removes rows, so it needs mode overwrite.");
    }
    LayoutTransaction txn = target.startTransaction();
    txn.deltaLog().protocolWrite(txn.protocol());
    Snapshot snapshot = sourceSnapshot();
    if (snapshot.deltaLog().isSameLogAs(txn.deltaLog())
        && sourceVersion.isEmpty()
        && !pairing(snapshot, txn).redates()) {
      throw refusal("they are one table. Give VERSION AS OF, or two different decorators.");
    }
    return new CopyJob(
        source.name(), snapshot, target, txn, pairing(snapshot, txn).newPartitionValues());
  }

  private Snapshot sourceSnapshot() {
    if (sourceVersion.isEmpty()) {
      return source.snapshot();
    }
    Map<String, String> timeTravel =
        Map.of("versionAsOf", Long.toString(sourceVersion.getAsLong()));
    return source.table().withOptions(Scala.map(timeTravel)).initialSnapshot();
  }

  private PartitionPairing pairing(Snapshot snapshot, OptimisticTransaction txn) {
    return new PartitionPairing(source, snapshot, target, txn.snapshot());
  }

  private CopyRunner plan(CopyJob job) {
    PartitionPairing.Filters selection = pairing(job.source, job.txn).select(where);
    new SchemaChange(job).apply(options.onSchemaChange());
    List<LiveFile> sourceFiles =
        LiveFiles.listToMove(job.spark(), job.source, selection.inSource());
    if (sourceFiles.isEmpty() && source.decorator().isPresent() && !options.deleteMissing()) {
      throw refusal(
          "partition %s of the source is empty. To empty the target's too, set deleteMissing."
              .formatted(source.decorator().get().id()));
    }
    CopyPlan plan = job.plan(sourceFiles, sourceVersion.isPresent());
    List<LiveFile> replaced = replacedFiles(job, plan.files(), selection);
    Optional<String> broken = new ConstraintCheck(job).violation(plan.moved());
    if (broken.isPresent()) {
      throw refusal("a row breaks the target's %s. Correct the source.".formatted(broken.get()));
    }
    return new CopyRunner(job, plan, replaced, options.mode() != Mode.APPEND);
  }

  private List<LiveFile> replacedFiles(
      CopyJob job, List<PlannedFile> files, PartitionPairing.Filters selection) {
    if (options.mode() == Mode.APPEND) {
      return List.of();
    }
    Expression selected = TargetPartitions.receiving(job, files);
    if (options.deleteMissing()) {
      selected = new Or(selected, selection.inTarget().stream().reduce(And::new).orElseThrow());
    }
    List<LiveFile> existing = TargetPartitions.read(job, selected);
    TableState table = job.txn.table();
    if (!existing.isEmpty() && options.mode() == Mode.ERROR_IF_EXISTS) {
      Optional<String> id = table.partitioning().idOf(existing.get(0).file().partition());
      throw refusal(
          id.map("partition "::concat).orElse("the target")
              + " already has rows and mode is errorIfExists. Use mode overwrite or append.");
    }
    if (table.isAppendOnly() && options.mode() == Mode.OVERWRITE) {
      throw refusal("the target is append-only. Use mode append or errorIfExists.");
    }
    return existing;
  }

  private HistoryEntry historyEntry() {
    Map<String, Object> parameters = new LinkedHashMap<>();
    parameters.put("mode", options.mode().toString());
    parameters.put("deleteMissing", options.deleteMissing());
    parameters.put("onSchemaChange", options.onSchemaChange().toString());
    return new HistoryEntry("COPY PARTITIONS", parameters, Option.empty(), true);
  }

  private LayoutException refusal(String causeAndWayOut) {
    return new LayoutException(CopyJob.refusal(source.name(), target) + causeAndWayOut);
  }
}
