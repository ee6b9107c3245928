package io.deltalayout.spark.internal.dml;

import io.deltalayout.parquet.RowWriter;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Rdds;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.spark.internal.write.TableWriter;
import io.deltalayout.table.PartitionScheme;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.apache.spark.sql.delta.commands.merge.MergeOutputGeneration;
import org.apache.spark.sql.delta.metric.IncrementMetric;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.functions;

/**
 * Runs the write of an UPDATE, DELETE, MERGE or REORG so that each old file becomes one new file
 * with its rows in their order. Delta's own expressions still compute and count every row.
 */
final class OrderedRewrite {
  private static final String CHANGE_TYPE = CDCReader.CDC_TYPE_COLUMN_NAME();
  private static final String ARRIVAL = "_layout_arrival_";

  private final SparkSession spark;
  private final OrderedTransaction txn;
  private final DmlPlan plan;
  private final TouchedFiles files;
  private final List<String> partitionColumns;
  private final boolean hasChangeFeed;
  private final boolean isRepeatable;
  private final TableWriter ours;
  private final Function<Dataset<Row>, List<FileAction>> writer;

  OrderedRewrite(
      SparkSession spark,
      OrderedTransaction txn,
      DmlPlan plan,
      Function<Dataset<Row>, List<FileAction>> writer) {
    this.spark = spark;
    this.txn = txn;
    this.plan = plan;
    this.files = new TouchedFiles(spark, txn, plan.files());
    this.partitionColumns = Scala.list(txn.metadata().partitionColumns());
    this.hasChangeFeed =
        CDCReader.isCDCEnabledOnTable(txn.metadata(), spark)
            && !Columns.named(over(plan.base()), List.of(CHANGE_TYPE)).isEmpty();
    this.isRepeatable = Reruns.repeats(over(plan.base()));
    this.ours = new TableWriter(spark, txn);
    this.writer = writer;
  }

  List<FileAction> write() {
    if (plan.writesOnlyChanges(partitionColumns)) {
      Dataset<Row> changes = dataFrame(over(plan.base()));
      boolean needsShuffle = !partitionColumns.isEmpty() || files.times().isPresent();
      return write(needsShuffle ? newFiles(changes).asNarrowAsTouched() : Optional.of(changes));
    }
    return plan.base() instanceof Join join ? merge(join) : rewrite();
  }

  private List<FileAction> rewrite() {
    QueryExecution query = dataFrame(over(plan.base())).queryExecution();
    LogicalPlan optimized = query.optimizedPlan();
    boolean keepsPartitions =
        Columns.unchanged(optimized, partitionColumns).size() == partitionColumns.size();
    List<String> times = files.timeCandidates();
    boolean keepsTimes = plan.isDelete() || Columns.unchanged(optimized, times).containsAll(times);
    return writeInPlace(
        // A file lies in one partition, so if its rows stay there Delta's writer need not sort
        // them.
        fileByFile(query, keepsPartitions && !hasChangeFeed),
        keepsTimes,
        keepsPartitions,
        () -> fileByFile(dataFrame(DmlPlan.uncounted(query.analyzed())).queryExecution(), false));
  }

  private Dataset<Row> fileByFile(QueryExecution query, boolean isSorted) {
    Attribute[] sortedBy =
        Columns.named(query.analyzed(), isSorted ? partitionColumns : List.of())
            .toArray(Attribute[]::new);
    RDD<InternalRow> rows = FileByFile.of(query.toRdd(), files);
    return dataFrame(Rdds.plan(spark, Plans.output(query.analyzed()), rows, sortedBy));
  }

  private List<FileAction> merge(Join join) {
    MergeJoin.Joined joined = MergeJoin.run(spark, join, plan.usedColumns(), files);
    LogicalPlan inPlace = plan.over(joined.targetRows(), this::backToFiles);
    Supplier<Dataset<Row>> again = () -> dataFrame(DmlPlan.uncounted(inPlace));
    boolean keepsTimes = files.timeCandidates().isEmpty();
    List<FileAction> written =
        writeInPlace(dataFrame(inPlace), keepsTimes, partitionColumns.isEmpty(), again);
    Optional<Dataset<Row>> inserted =
        joined.unmatchedSourceRows().map(this::over).map(this::dataFrame);
    written.addAll(write(inserted.flatMap(rows -> newFiles(rows).inWholeFiles())));
    return written;
  }

  /** Delta shuffles by row to drop repeated deletes from the change feed; this undoes that. */
  private LogicalPlan backToFiles(LogicalPlan step) {
    if (!(step instanceof Deduplicate)) {
      return step;
    }
    Column position = functions.col(MergeOutputGeneration.TARGET_ROW_INDEX_COL());
    Column file = RowPositions.fileOf(position);
    return Plans.analyzed(RowPositions.gather(dataFrame(step), files.count(), file, position));
  }

  /**
   * A row whose time was set outside its file's range would widen that file for every query, so it
   * is left out, and written by a second pass if there was any. Our own writer makes one file of
   * each, so it also leaves out the rows that changed partition and those of the change feed.
   *
   * @param rows has file {@code i} in partition {@code i}
   * @param again the same rows, without Delta's counters
   */
  private List<FileAction> writeInPlace(
      Dataset<Row> rows,
      boolean keepsTimes,
      boolean keepsPartitions,
      Supplier<Dataset<Row>> again) {
    Column isChange = hasChangeFeed ? functions.col(CHANGE_TYPE).isNotNull() : functions.lit(false);
    UnaryOperator<Dataset<Row>> data =
        all -> hasChangeFeed ? all.filter(functions.not(isChange)).drop(CHANGE_TYPE) : all;
    Optional<String> cannotPassTwice =
        Optional.of("its values may differ when a task runs again")
            .filter(unused -> !isRepeatable && (!keepsPartitions || hasChangeFeed));
    boolean isEncoded = !ours.leavesToDelta(cannotPassTwice) && ours.canEncode(data.apply(rows));

    List<Column> conditions = new ArrayList<>();
    if (!keepsTimes && isRepeatable) {
      files.times().ifPresent(times -> conditions.add(times.isWithinOwnFile()));
    }
    if (!keepsPartitions && isEncoded) {
      conditions.add(files.isInOwnPartition());
    }
    Column isStray =
        functions.not(conditions.stream().reduce(functions.lit(true), Column::and).or(isChange));
    SQLMetric strays = SQLMetrics.createMetric(spark.sparkContext(), "rows that left their file");
    Column countAndDrop = Plans.column(new IncrementMetric(Plans.literal(false), strays));
    Dataset<Row> staying =
        conditions.isEmpty()
            ? rows
            : rows.filter(functions.when(isStray, countAndDrop).otherwise(true));
    List<FileAction> written =
        isEncoded ? successors(data.apply(staying)) : successorsByDelta(staying);

    boolean leftChanges = isEncoded && hasChangeFeed;
    if (strays.value() > 0 || leftChanges) {
      NewFiles rest = newFiles(again.get().filter(leftChanges ? isStray.or(isChange) : isStray));
      if (rest.rowCount() != strays.value()) {
        throw new IllegalStateException(
            "%s rows left their files, but %s were found again."
                .formatted(strays.value(), rest.rowCount()));
      }
      written.addAll(write(rest.asNarrowAsTouched()));
    }
    return written;
  }

  private List<FileAction> successors(Dataset<Row> byFile) {
    List<FileAction> written = new ArrayList<>();
    int tasks = files.tasks(spark.sparkContext().defaultParallelism());
    ours.encode(byFile, files.partitions(), grain(), tasks)
        .forEach((file, successor) -> written.add(files.successor(file, successor)));
    return written;
  }

  private RowWriter.Grain grain() {
    return files.areClustered() ? RowWriter.Grain.FINE : RowWriter.Grain.USUAL;
  }

  private List<FileAction> successorsByDelta(Dataset<Row> byFile) {
    Map<String, Integer> tasks = new HashMap<>();
    return files.handTagsTo(
        txn.numberingTasks(tasks, () -> writer.apply(groupedByFolder(byFile))), tasks);
  }

  /** Delta's writer would do this sort itself, but would let go of the order when it spills. */
  private Dataset<Row> groupedByFolder(Dataset<Row> rows) {
    List<Column> order = Columns.quoted(partitionColumns);
    if (hasChangeFeed) {
      order.add(0, functions.col(CHANGE_TYPE).isNotNull());
    }
    if (Plans.analyzed(rows).outputOrdering().size() >= order.size()) {
      return rows;
    }
    order.add(functions.col(ARRIVAL));
    return rows.withColumn(ARRIVAL, functions.monotonically_increasing_id())
        .sortWithinPartitions(order.toArray(Column[]::new))
        .drop(ARRIVAL);
  }

  private NewFiles newFiles(Dataset<Row> rows) {
    LogicalPlan whole = over(plan.base());
    return NewFiles.run(
        rows, files, partitionColumns, hasChangeFeed, columns -> Reruns.repeats(whole, columns));
  }

  private List<FileAction> write(Optional<Dataset<Row>> rows) {
    if (rows.isEmpty()) {
      return List.of();
    }
    Dataset<Row> laidOut = rows.get();
    Optional<String> needsFolders =
        Optional.of(hasChangeFeed ? "it writes the change feed" : "it adds rows to partitions")
            .filter(unused -> hasChangeFeed || !partitionColumns.isEmpty());
    if (ours.leavesToDelta(needsFolders) || !ours.canEncode(laidOut)) {
      return writer.apply(laidOut);
    }
    return ours.encode(laidOut, List.of(), grain(), Integer.MAX_VALUE).values().stream()
        .<FileAction>map(file -> Committer.action(file, PartitionScheme.NONE, true))
        .toList();
  }

  private LogicalPlan over(LogicalPlan rows) {
    return plan.over(rows, UnaryOperator.identity());
  }

  private Dataset<Row> dataFrame(LogicalPlan rows) {
    return Plans.dataFrame(spark, rows);
  }
}
