package io.deltalayout.spark.internal.copy;

import io.deltalayout.LayoutException;
import io.deltalayout.copy.CopyOptions;
import io.deltalayout.copy.CopyOptions.Mode;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.TableRef;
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
    IdempotentWrite once = new IdempotentWrite(job, Option.empty());
    if (once.isAlreadyCommitted()) {
      return CopyResult.NOTHING;
    }
    CopyPlan plan = plan(job);
    return plan.isEmpty()
        ? CopyResult.NOTHING
        : new CopyRunner(job, plan).run(historyEntry(), once.actions());
  }

  /** Plans and checks as {@link #run} does, and changes nothing. */
  public CopyResult dryRun() {
    CopyJob job = start();
    return new CopyRunner(job, plan(job)).dryRun();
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
    OptimisticTransaction txn = target.startTransaction();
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

  private CopyPlan plan(CopyJob job) {
    PartitionPairing.Selection selection = pairing(job.source(), job.txn()).select(where);
    new SchemaChange(job).apply(options.onSchemaChange());
    List<LiveFile> sourceFiles =
        LiveFiles.listToMove(job.spark(), job.source(), selection.inSource());
    if (sourceFiles.isEmpty() && source.decorator().isPresent() && !options.deleteMissing()) {
      throw refusal(
          "partition %s of the source is empty. To empty the target's too, set deleteMissing."
              .formatted(source.decorator().get().id()));
    }
    List<PlannedFile> files = new FilePlanner(job).plan(sourceFiles, sourceVersion.isPresent());
    CopyPlan plan =
        new CopyPlan(files, replacedFiles(job, files, selection), options.mode() != Mode.APPEND);
    Optional<String> broken = new ConstraintCheck(job).violation(plan.moved());
    if (broken.isPresent()) {
      throw refusal("a row breaks the target's %s. Correct the source.".formatted(broken.get()));
    }
    return plan;
  }

  private List<LiveFile> replacedFiles(
      CopyJob job, List<PlannedFile> files, PartitionPairing.Selection selection) {
    if (options.mode() == Mode.APPEND) {
      return List.of();
    }
    Expression selected = TargetPartitions.receiving(job, files);
    if (options.deleteMissing()) {
      selected = new Or(selected, selection.inTarget().stream().reduce(And::new).orElseThrow());
    }
    List<LiveFile> existing = TargetPartitions.read(job, selected);
    TableState table = job.targetInfo();
    if (!existing.isEmpty() && options.mode() == Mode.ERROR_IF_EXISTS) {
      throw refusal(
          "%s already has rows and mode is errorIfExists. Use mode overwrite or append."
              .formatted(
                  table
                      .partitioning()
                      .idOf(existing.get(0).file().partition())
                      .map(id -> "partition " + id)
                      .orElse("the target")));
    }
    if (table.isAppendOnly() && options.mode() == Mode.OVERWRITE) {
      throw refusal("the target is append-only. Use mode append or errorIfExists.");
    }
    return existing;
  }

  private CopyOperation.Statement historyEntry() {
    Map<String, Object> parameters = new LinkedHashMap<>();
    parameters.put("mode", options.mode().toString());
    parameters.put("deleteMissing", options.deleteMissing());
    parameters.put("onSchemaChange", options.onSchemaChange().toString());
    return new CopyOperation.Statement(
        "COPY PARTITIONS", parameters, Option.empty(), metric -> true);
  }

  private LayoutException refusal(String causeAndWayOut) {
    return CopyJob.refusal(source.name(), target, causeAndWayOut);
  }
}
