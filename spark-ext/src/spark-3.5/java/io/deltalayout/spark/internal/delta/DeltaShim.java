package io.deltalayout.spark.internal.delta;

import java.time.ZoneId;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeAction;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.commands.CreateDeltaTableCommand;
import org.apache.spark.sql.delta.constraints.Constraint;
import org.apache.spark.sql.delta.constraints.DeltaInvariantCheckerExec;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** The calls into Delta that differ between its lines, as Delta 3.3 has them. */
public final class DeltaShim {
  private DeltaShim() {}

  public static DeltaTableV2 table(
      SparkSession spark, Path path, Option<CatalogTable> entry, Map<String, String> options) {
    return new DeltaTableV2(spark, path, entry, Option.empty(), Option.empty(), options);
  }

  public static boolean isDeltaCatalog(CatalogPlugin catalog) {
    return catalog instanceof DeltaCatalog;
  }

  /**
   * Whether Delta takes a REPLACE TABLE for {@code saveAsTable} in overwrite mode. Spark 3.5 gives
   * both the same plan, and Delta 3.3 itself tells them apart by this call stack.
   */
  public static boolean isSaveAsTable(DeltaOptions options) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(calls -> calls.anyMatch(call -> call.getDeclaringClass() == DataFrameWriter.class));
  }

  /** The history entry of an append or overwrite. */
  public static DeltaOperations.Write write(
      SaveMode mode, Seq<String> partitionBy, DeltaOptions options) {
    return new DeltaOperations.Write(
        mode, Option.apply(partitionBy), options.replaceWhere(), options.userMetadata());
  }

  /** A file with no deletion vector or row ids yet. */
  public static AddFile addFile(
      String path,
      Map<String, String> partitionValues,
      long bytes,
      long modifiedAtMillis,
      boolean dataChange,
      @Nullable String stats,
      Map<String, String> tags) {
    return new AddFile(
        path,
        partitionValues,
        bytes,
        modifiedAtMillis,
        dataChange,
        stats,
        tags,
        null,
        Option.empty(),
        Option.empty(),
        Option.empty());
  }

  /**
   * {@code file} as a snapshot would list it under {@code path}, with the deleted rows and row ids
   * of {@code rows}.
   */
  public static AddFile listed(AddFile file, String path, AddFile rows) {
    return new AddFile(
        path,
        file.partitionValues(),
        file.size(),
        file.modificationTime(),
        false,
        file.stats(),
        file.tags(),
        rows.deletionVector(),
        rows.baseRowId(),
        rows.defaultRowCommitVersion(),
        file.clusteringProvider());
  }

  /** The actions of the snapshot's checkpoint, with statistics as JSON in {@code add.stats}. */
  public static Optional<Dataset<Row>> checkpointActions(SparkSession spark, Snapshot snapshot) {
    Optional<Dataset<Row>> actions = Optional.empty();
    for (var parts = snapshot.checkpointProvider().allActionsFileIndexes().iterator();
        parts.hasNext(); ) {
      Dataset<Row> part = snapshot.deltaLog().loadIndex(parts.next(), Action.logSchema());
      actions = actions.map(part::union).or(() -> Optional.of(part));
    }
    return actions;
  }

  /** Fails on a row that breaks a constraint. */
  public static SparkPlan checked(SparkSession spark, SparkPlan rows, Seq<Constraint> constraints) {
    return new DeltaInvariantCheckerExec(rows, constraints);
  }

  /**
   * Whether Delta also puts the partition columns into the data files of a table with no feature
   * that asks for it.
   */
  public static boolean writesPartitionColumns(Metadata table) {
    return false;
  }

  /** The zone in which Delta's writer reads a TIMESTAMP partition back from its folder's name. */
  public static ZoneId zoneOfFolders(ZoneId session) {
    return ZoneId.systemDefault();
  }

  /** Every commit that the log still has, with its version. */
  public static Iterator<Tuple2<Object, FileStatus>> commitFiles(DeltaTableV2 table) {
    return table.deltaLog().getChangeLogFiles(0, false);
  }

  /** How many characters of a string the statistics keep. */
  public static int statsPrefixLength(SparkSession spark, Metadata table) {
    return (Integer)
        spark.sessionState().conf().getConf(DeltaSQLConf.DATA_SKIPPING_STRING_PREFIX_LENGTH());
  }

  public static CommitInfo withParameters(CommitInfo info, Map<String, String> parameters) {
    return info.copy(
        info.version(),
        info.inCommitTimestamp(),
        info.timestamp(),
        info.userId(),
        info.userName(),
        info.operation(),
        parameters,
        info.job(),
        info.notebook(),
        info.clusterId(),
        info.readVersion(),
        info.isolationLevel(),
        info.isBlindAppend(),
        info.operationMetrics(),
        info.userMetadata(),
        info.tags(),
        info.engineInfo(),
        info.txnId());
  }

  public static CreateDeltaTableCommand withEntry(
      CreateDeltaTableCommand like, CatalogTable entry) {
    return like.copy(
        entry,
        like.existingTableOpt(),
        like.mode(),
        like.query(),
        like.operation(),
        like.tableByPath(),
        like.output(),
        like.protocol(),
        like.createTableFunc());
  }

  /** Sets another column in the same clause of a MERGE. */
  public static DeltaMergeAction assignment(
      DeltaMergeAction like, Seq<String> column, Expression value) {
    return like.copy(column, value, true);
  }
}
