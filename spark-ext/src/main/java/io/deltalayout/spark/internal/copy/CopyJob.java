package io.deltalayout.spark.internal.copy;

import io.deltalayout.LayoutException;
import io.deltalayout.plan.Footer;
import io.deltalayout.plan.copy.CopyPlan;
import io.deltalayout.plan.copy.FileCompatibility;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PartitionValues;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.FileSettings;
import io.deltalayout.spark.internal.write.Footers;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.commands.DeltaCommand;
import org.apache.spark.sql.delta.commands.VacuumCommand$;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The two ends of a copy. Columns go to the target's columns of the same name. */
final class CopyJob {
  /** The logic of {@code txnAppId} is in a Scala trait, which any of Delta's commands can lend. */
  private static final DeltaCommand DELTA = VacuumCommand$.MODULE$;

  final Snapshot source;
  final TableState sourceState;
  final FileSettings sourceSettings;
  final FileSettings targetSettings;
  final TableRef target;
  final LayoutTransaction txn;

  /**
   * For the target's partition columns that do not take the source's column of their name:
   * expressions of the source's partition columns.
   */
  final Map<String, Expression> newPartitionValues;

  private Function<DataFile, LiveFile> listed = LiveFile.index(List.of());

  CopyJob(
      String sourceName,
      Snapshot source,
      TableRef target,
      LayoutTransaction txn,
      Map<String, Expression> newPartitionValues) {
    this.source = source;
    this.sourceState = Snapshots.describe(sourceName, source);
    this.sourceSettings = new FileSettings(source.deltaLog(), source.metadata());
    this.targetSettings = new FileSettings(txn.deltaLog(), txn.metadata());
    this.target = target;
    this.txn = txn;
    this.newPartitionValues = newPartitionValues;
  }

  SparkSession spark() {
    return target.spark();
  }

  /**
   * Whether a write with the same {@code txnAppId} and {@code txnVersion}, from options or from the
   * session, has landed.
   */
  boolean isAlreadyCommitted(Option<DeltaOptions> options) {
    return DELTA.hasBeenExecuted(txn, spark(), options);
  }

  /** What records this write, so that a repeat of it is skipped. */
  List<Action> idempotenceActions(Option<DeltaOptions> options) {
    return Scala.list(DELTA.createSetTransaction(spark(), txn.deltaLog(), options).toList());
  }

  /** Plans for these files of the source, once any change of the target's schema is made. */
  CopyPlan plan(List<LiveFile> files, boolean mayBeVacuumed) {
    listed = LiveFile.index(files);
    TableState table = txn.table();
    boolean mayEncrypt = sourceSettings.mayEncrypt() || targetSettings.mayEncrypt();
    var compatibility =
        new FileCompatibility(sourceState, table, newPartitionValues.keySet(), mayEncrypt);
    var values = partitionValues(files, table);
    return CopyPlan.of(LiveFile.files(files), compatibility, values, this::footers, mayBeVacuumed);
  }

  AddFile actionOf(DataFile planned) {
    return listed.apply(planned).action();
  }

  Map<DataFile, Footer> footers(List<DataFile> files) {
    return readingSource(() -> Footers.read(spark(), source.deltaLog(), files, List.of()));
  }

  /** A value that stays is carried over as text, so that no time zone or parser can alter it. */
  private Function<DataFile, List<@Nullable String>> partitionValues(
      List<LiveFile> files, TableState table) {
    List<String> changed = List.copyOf(newPartitionValues.keySet());
    List<Expression> texts =
        newPartitionValues.values().stream()
            .map(value -> Plans.expression(Plans.column(value).cast(DataTypes.StringType)))
            .toList();
    var logValues = files.stream().map(file -> file.action().partitionValues()).toList();
    Function<scala.collection.immutable.Map<String, String>, Row> computed =
        changed.isEmpty()
            ? partition -> Row.empty()
            : PartitionValues.evaluate(spark(), source.metadata(), logValues, texts);
    List<Function<AddFile, @Nullable String>> columns = new ArrayList<>();
    for (TableColumn column : table.partitioning().columns()) {
      int position = changed.indexOf(column.name());
      if (position >= 0) {
        columns.add(file -> computed.apply(file.partitionValues()).getString(position));
      } else {
        String from = sourceState.schema().find(column.path()).orElseThrow().physicalPath().get(0);
        columns.add(file -> Scala.optional(file.partitionValues().get(from)).orElse(null));
      }
    }
    return file ->
        columns.stream()
            .map(value -> StringUtils.defaultIfEmpty(value.apply(actionOf(file)), null))
            .toList();
  }

  LayoutException refusal(String causeAndWayOut) {
    return new LayoutException(refusal(sourceState.name(), target) + causeAndWayOut);
  }

  static String refusal(String source, TableRef target) {
    return "Cannot copy from %s to %s: ".formatted(source, target.name());
  }

  /** Runs work on the source's files, and explains one that is gone. */
  <T> T readingSource(Supplier<T> work) {
    try {
      return work.get();
    } catch (Exception e) {
      // Spark throws checked exceptions without declaring them.
      for (Throwable cause : ExceptionUtils.getThrowableList(e)) {
        if (cause instanceof FileNotFoundException || cause instanceof NoSuchFileException) {
          throw new LayoutException(
              refusal(sourceState.name(), target)
                  + "a file of version %s is gone, perhaps by VACUUM (%s). Copy from a later version."
                      .formatted(source.version(), cause.getMessage()),
              e);
        }
      }
      throw e;
    }
  }
}
