package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.catalyst.WriteShim;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.CurrentTimestamp;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.delta.sources.DeltaSink;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.streaming.sources.WriteToMicroBatchDataSourceV1;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.streaming.OutputMode;
import scala.collection.immutable.Seq;

/** Rewrites {@code save(path)} and the streaming sink into writes of the stored columns. */
public final class StampPathWrites extends Rule<LogicalPlan> {
  private static final String PARTITION_COLUMNS = DeltaSourceUtils.PARTITIONING_COLUMNS_KEY();

  private final SparkSession spark;
  private final CreatableRelationProvider ourSource;

  /** Delta's data source cannot give a new table our properties, so that goes to ours. */
  public StampPathWrites(SparkSession spark, CreatableRelationProvider ourSource) {
    this.spark = spark;
    this.ourSource = ourSource;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof SaveIntoDataSourceCommand save
        && save.dataSource().getClass() == DeltaDataSource.class) {
      return save(save);
    }
    if (plan instanceof WriteToStream write && write.inputQuery().resolved()) {
      // A stream's sources are picked from this plan, before any normalization.
      WriteToStream revealed =
          (WriteToStream)
              write.withNewChildren(Scala.seqOf(RevealColumns.reveal(write.inputQuery())));
      if (write.sink() instanceof LayoutTable table) {
        return withBatchTime(revealed, table);
      }
      return write.sink() instanceof DeltaSink sink ? stream(revealed, sink) : revealed;
    }
    if (plan instanceof WriteToMicroBatchDataSourceV1 batch
        && batch.sink() instanceof TableSink sink
        && !WriteOptions.isStamped(Scala.javaMap(batch.writeOptions()))) {
      Map<String, String> given = Scala.javaMap(batch.writeOptions());
      LayoutTable table = WriteOptions.target(sink.table(), given);
      return batch.copy(
          batch.catalogTable(),
          sink,
          stamped(table, sink.mode(), batch.query(), given),
          batch.queryId(),
          new WriteOptions(spark, table, given).stamped(),
          batch.outputMode(),
          batch.batchId());
    }
    return plan;
  }

  private LogicalPlan save(SaveIntoDataSourceCommand save) {
    Map<String, String> given = Scala.javaMap(save.options());
    String path = Settings.option(given, "path");
    if (path == null || WriteOptions.isStamped(given)) {
      return save;
    }
    Optional<LayoutTable> target = Decorators.find(spark, new Path(path), given);
    boolean overwrite = save.mode() == SaveMode.Overwrite;
    List<String> partitionBy =
        given.containsKey(PARTITION_COLUMNS)
            ? Scala.list(DeltaDataSource.decodePartitioningColumns(given.get(PARTITION_COLUMNS)))
            : List.of();
    boolean defines =
        target.isEmpty()
            || target.get().initialSnapshot().version() < 0
            || (overwrite
                && new WriteOptions(spark, Decorators.withOption(target.get(), given), given)
                    .replacesSchema());
    boolean byIngestion = defines && asksForIngestionTime(partitionBy, save.query());
    if (byIngestion) {
      given.remove(PARTITION_COLUMNS);
      given.put(
          NewPathTable.PARTITION_BY,
          partitionBy.stream().map(SqlText::identifier).collect(Collectors.joining(", ")));
    }
    String asOption = Settings.option(given, NewPathTable.PARTITION_BY);
    if (byIngestion || (defines && asOption != null && NewPathTable.namesTime(asOption))) {
      return save.copy(save.query(), ourSource, Scala.map(given), save.mode());
    }
    if (defines) {
      WriteOptions.refuseIgnoredByNewTable(path, given);
    }
    LayoutTable table = defines ? null : WriteOptions.target(target.orElseThrow(), given);
    if (table == null || !table.isTimedOrDecorated()) {
      WrittenRows.refuseTimeFrom(path, given);
      return save;
    }
    WriteOptions options = new WriteOptions(spark, table, given);
    if (table.decorator().isPresent() && !overwrite && save.mode() != SaveMode.Append) {
      throw LayoutException.of(
          "A write to one partition of %s needs mode append or overwrite.", table.name());
    }
    WrittenRows.Stamped rows = WrittenRows.of(spark, table, save.query(), given).stamp(true);
    if (overwrite) {
      options.replaceOnly(List.of());
      options.refuseBlindDynamicOverwrite(rows, false);
    }
    options.put("path", table.path().toString());
    if (!partitionBy.isEmpty()) {
      List<String> columns = partitionColumns(table, partitionBy);
      options.put(PARTITION_COLUMNS, DeltaDataSource.encodePartitioningColumns(Scala.seq(columns)));
    }
    return save.copy(
        Plans.analyze(spark, rows.inOrderOf(table)),
        save.dataSource(),
        options.stamped(),
        save.mode());
  }

  private static boolean asksForIngestionTime(List<String> partitionBy, LogicalPlan rows) {
    return !partitionBy.isEmpty()
        && partitionBy.get(0).equalsIgnoreCase(TimePartitioning.PARTITION_DATE)
        && StoredColumns.field(rows.schema(), TimePartitioning.PARTITION_DATE).isEmpty();
  }

  private static LogicalPlan withBatchTime(WriteToStream write, LayoutTable table) {
    List<NamedExpression> columns = Scala.list(write.inputQuery().output());
    columns.add(Exprs.alias(new CurrentTimestamp(), WrittenRows.BATCH_TIME));
    return WriteShim.stream(
        write,
        new TableSink(table, write.outputMode()),
        new Project(Scala.seq(columns), write.inputQuery()),
        table.catalogTable());
  }

  private LogicalPlan stamped(
      LayoutTable table, OutputMode mode, LogicalPlan rows, Map<String, String> options) {
    if (mode.equals(OutputMode.Complete())) {
      table.requireUndecorated("A stream in complete mode");
    }
    return WrittenRows.of(spark, table, rows, options).stamp(true).inOrderOf(table);
  }

  private LogicalPlan stream(WriteToStream write, DeltaSink sink) {
    Map<String, String> given = Scala.javaMap(sink.options().options());
    if (WriteOptions.isStamped(given)) {
      return write;
    }
    String path = sink.path().toString();
    NewTableSink creating = new NewTableSink(sink, write.inputQuery().schema());
    Optional<TimePartitioning> time = creating.asksFor();
    if (time.isPresent()) {
      LogicalPlan rows =
          CreateTimePartitioned.stamped(spark, path, time.get(), write.inputQuery(), given);
      return WriteShim.stream(write, creating, rows, write.catalogTable());
    }
    LayoutTable table =
        Scala.optional(write.catalogTable())
            .map(entry -> Decorators.of(spark, entry))
            .or(() -> Decorators.find(spark, sink.path(), given))
            .map(named -> WriteOptions.target(named, given))
            .filter(LayoutTable::isTimedOrDecorated)
            .orElse(null);
    if (table == null) {
      if (Decorators.isInOptions(given)) {
        WriteOptions.refuseIgnoredByNewTable(path, given);
      }
      WrittenRows.refuseTimeFrom(path, given);
      return write;
    }
    LogicalPlan rows = stamped(table, sink.outputMode(), write.inputQuery(), given);
    var options = new DeltaOptions(new WriteOptions(spark, table, given).stamped(), conf());
    Seq<String> columns = Scala.seq(partitionColumns(table, Scala.list(sink.partitionColumns())));
    DeltaSink stamped =
        sink.copy(
            sink.sqlContext(),
            table.path(),
            columns,
            sink.outputMode(),
            options,
            sink.catalogTable());
    return WriteShim.stream(write, stamped, rows, write.catalogTable());
  }

  /** A writer's {@code partitionBy} in stored columns, for Delta to compare with its own. */
  private static List<String> partitionColumns(LayoutTable table, List<String> given) {
    return Stream.concat(
            table.storedColumns().stream(),
            given.stream()
                .filter(name -> table.time().isEmpty() || !StoredColumns.isReserved(name)))
        .toList();
  }
}
