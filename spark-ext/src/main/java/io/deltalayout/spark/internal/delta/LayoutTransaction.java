package io.deltalayout.spark.internal.delta;

import io.delta.storage.commit.Commit;
import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.Expiry;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.TableState;
import java.nio.file.FileAlreadyExistsException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.constraints.Constraint;
import org.apache.spark.sql.delta.constraints.Constraints;
import org.apache.spark.sql.delta.schema.InvariantViolationException;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.immutable.Seq;

/** Delta's transaction, holding whatever writes through it to the table's {@code layout.} rules. */
public class LayoutTransaction extends TransactionShim {

  private static final Logger LOG = LoggerFactory.getLogger(LayoutTransaction.class);

  private final Route route = new Route();
  private @Nullable Map<String, String> metrics;

  protected LayoutTransaction(OptimisticTransaction fresh) {
    super(fresh);
  }

  public final Route route() {
    return route;
  }

  /** Gives DESCRIBE HISTORY these figures, in place of those that Delta would count. */
  public final void showMetrics(Map<String, Long> figures) {
    Map<String, String> texts = new HashMap<>();
    figures.forEach((name, figure) -> texts.put(name, figure.toString()));
    metrics = texts;
  }

  @Override
  public final scala.collection.immutable.Map<String, String> getMetricsForOperation(
      DeltaOperations.Operation operation) {
    return metrics == null ? super.getMetricsForOperation(operation) : Scala.map(metrics);
  }

  /**
   * Scala's setter, which is the one place where Delta's own operations can be given more
   * parameters.
   */
  @Override
  public final void commitInfo_$eq(CommitInfo info) {
    Map<String, String> parameters = Scala.javaMap(info.operationParameters());
    parameters.putAll(route.parameters());
    super.commitInfo_$eq(DeltaShim.withParameters(info, Scala.map(parameters)));
  }

  @Override
  protected final Commit writeCommit(long version, Supplier<Commit> write) {
    try {
      return write.get();
    } catch (Exception failure) { // Delta throws checked exceptions without declaring them.
      if (!(failure instanceof FileAlreadyExistsException)) {
        throw failure;
      }
      return CommitFiles.landed(deltaLog(), version, txnId())
          .orElseGet(() -> ExceptionUtils.rethrow(failure));
    }
  }

  @Override
  public void updateMetadataInternal(Metadata proposed, boolean ignoreDefaultProperties) {
    super.updateMetadataInternal(
        LayoutMetadata.consistent(tableName(), snapshot().metadata(), proposed),
        ignoreDefaultProperties);
  }

  private String tableName() {
    return Scala.optional(catalogTable())
        .map(CatalogTable::qualifiedName)
        .orElse(deltaLog().dataPath().toString());
  }

  @Override
  public Seq<FileAction> writeFiles(
      Dataset<?> rows, Option<DeltaOptions> options, boolean isOptimize, Seq<Constraint> checks) {
    return writeAsGiven(rows, options, isOptimize, checks);
  }

  /** Delta's own writer, whatever a subclass does to other writes. */
  public final Seq<FileAction> writeAsGiven(
      Dataset<?> rows, Option<DeltaOptions> options, boolean isOptimize, Seq<Constraint> checks) {
    return surfacingRefusals(() -> super.writeFiles(rows, options, isOptimize, checks));
  }

  /** Throws our refusal, or a constraint's, in place of a job's failure with no cause. */
  public static <T> T surfacingRefusals(Supplier<T> job) {
    try {
      return job.get();
    } catch (Exception failure) {
      // Spark throws checked exceptions without declaring them.
      for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
        if (cause instanceof LayoutException || cause instanceof InvariantViolationException) {
          throw (RuntimeException) cause;
        }
      }
      throw failure;
    }
  }

  /** Rows for a data file: under their stored names, and checked as they are read. */
  public record CheckedRows(List<Attribute> columns, Supplier<RDD<InternalRow>> run) {}

  /** Does to rows all that Delta's writer would before it encodes them. */
  public final CheckedRows check(Dataset<Row> rows) {
    hasWritten_$eq(true);
    var normalized = normalizeData(deltaLog(), Option.empty(), rows);
    List<Constraint> constraints = Scala.list(Constraints.getAll(metadata(), rows.sparkSession()));
    constraints.addAll(Scala.list(normalized._3()));
    Supplier<SparkPlan> checked =
        () ->
            DeltaShim.checked(
                rows.sparkSession(), normalized._1().executedPlan(), Scala.seq(constraints));
    return new CheckedRows(Scala.list(normalized._2()), () -> checked.get().execute());
  }

  @Override
  public Seq<Action> prepareCommit(Seq<Action> actions, DeltaOperations.Operation operation) {
    Map<String, String> properties = Snapshots.properties(metadata());
    if (LayoutProperty.MAX_PARTITIONS.in(properties).isPresent()
        || LayoutProperty.PARTITION_EXPIRATION.in(properties).isPresent()) {
      checkPartitions(Scala.list(actions));
    }
    return super.prepareCommit(actions, operation);
  }

  /** The table as this transaction will leave it. */
  public final TableState table() {
    return Snapshots.describe(tableName(), deltaLog(), readVersion(), metadata(), protocol());
  }

  private void checkPartitions(List<Action> actions) {
    TableState table = table();
    ZoneId zone = Snapshots.sessionZone(spark());
    Set<PartitionKey> written = new HashSet<>();
    Set<String> removed = new HashSet<>();
    Set<PartitionKey> added = new HashSet<>();
    for (Action action : actions) {
      if (action instanceof AddFile file) {
        PartitionKey partition =
            table.partitioning().partitionOf(Scala.javaMap(file.partitionValues()), zone);
        added.add(partition);
        if (file.dataChange()) {
          written.add(partition);
        }
      } else if (action instanceof RemoveFile file) {
        removed.add(file.path());
      }
    }
    if (!written.isEmpty()) {
      table
          .get(LayoutProperty.MAX_PARTITIONS)
          .ifPresent(limit -> requireWithin(limit, table, added, removed));
      Expiry.of(table).ifPresent(expiry -> warnOfLateRows(table, expiry, written));
    }
  }

  /** A table already past the limit may still be written to, as long as it grows no further. */
  private void requireWithin(
      int limit, TableState table, Set<PartitionKey> added, Set<String> removed) {
    Set<PartitionKey> held = new HashSet<>();
    Set<PartitionKey> losingFiles = new HashSet<>();
    Set<PartitionKey> kept = new HashSet<>(added);
    if (readVersion() >= 0) {
      LiveFiles.stream(spark(), snapshot(), List.of())
          .forEach(
              file -> (removed.contains(file.path()) ? losingFiles : held).add(file.partition()));
    }
    kept.addAll(held);
    held.addAll(losingFiles);
    int after = kept.size();
    if (after > limit && after > held.size()) {
      throw LayoutException.of(
          "This write would give %s %s partitions, and its layout.maxPartitions is %s. Check the values being written, or raise the limit.",
          table.name(), after, limit);
    }
  }

  private static void warnOfLateRows(TableState table, Expiry expiry, Set<PartitionKey> written) {
    Instant now = Instant.now();
    long late = written.stream().filter(partition -> expiry.isExpired(partition, now)).count();
    if (late > 0) {
      LOG.warn(
          "Writing to {} expired partition(s) of {}: the next expiry removes those rows.",
          late,
          table.name());
    }
  }
}
