package io.deltalayout.spark.internal.repartition;

import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.parquet.PartitionRule;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.plan.repartition.RepartitionPlanner;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.RowRefusal;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.spark.internal.write.FileRows;
import io.deltalayout.spark.internal.write.StockWriter;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * Has Spark bring rows to their new partitions, in time order and in files of the target size, for
 * Delta's writer.
 */
record ShuffledSplit(SparkSession spark, LayoutTransaction txn, RepartitionPlanner change) {
  /** The table's time column shows from {@code all} its files. */
  List<WrittenFile> write(List<LiveFile> files, List<DataFile> all) {
    Dataset<Row> read =
        FileRows.toRewrite(
            txn.snapshot(), files, file -> FileTags.firstIngestedMicros(file) / 1000);
    Column arrival = FileRows.numberOf(read);
    Column order =
        change.orderOf(all).map(column -> functions.col(column.sqlName())).orElse(arrival);
    int count =
        Math.toIntExact(
            FileSizes.of(change.targetBytes(all)).filesFor(DataFile.bytes(LiveFile.files(files))));
    return new StockWriter(spark, txn, RepartitionPlanner.refusal(change.before()))
        .rearrange(inNewColumns(read, arrival, order, count), Optional.empty(), Map.of(), Map.of());
  }

  private Dataset<Row> inNewColumns(Dataset<Row> read, Column arrival, Column order, int files) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (String name : read.columns()) {
      boolean dropped = has(txn.snapshot().schema(), name) && !has(txn.metadata().schema(), name);
      if (!dropped) {
        columns.put(name, Plans.named(name));
      }
    }
    PartitionScheme target = change.after().partitioning();
    target.ordinaryColumns().stream()
        .filter(column -> column.type() == ColumnKind.STRING)
        .forEach(column -> columns.put(column.name(), asPartitionValue(column.name())));
    target.time().ifPresent(time -> columns.putAll(storedValues(time, read, arrival)));

    // The hash splits a run of equal times, which one task would otherwise have to write alone.
    Column position = DeltaTableUtils.getFileMetadataColumn(read);
    String helper = "order " + UUID.randomUUID();
    List<Column> selected = new ArrayList<>();
    columns.forEach(
        (name, value) -> selected.add(value.equals(Plans.named(name)) ? value : value.as(name)));
    Column split =
        functions.hash(position.getField("file_path"), position.getField("file_block_start"));
    selected.add(functions.struct(order, split).as(helper));
    Stream<String> names =
        Stream.concat(target.columns().stream().map(TableColumn::name), Stream.of(helper));
    Column[] keys = names.map(Plans::named).toArray(Column[]::new);
    return read.select(selected.toArray(Column[]::new))
        .repartitionByRange(files, keys)
        .sortWithinPartitions(keys)
        .drop(helper);
  }

  private Map<String, Column> storedValues(
      TimePartitioning transform, Dataset<Row> read, Column arrival) {
    List<Attribute> stored = Scala.list(Plans.analyzed(read).output());
    PartitionScheme old = change.before().partitioning();
    Column time;
    if (change.hasOwnHours() || (old.isByIngestion() && change.timeSource().isEmpty())) {
      PartitionUnit unit = old.time().map(TimePartitioning::unit).orElse(PartitionUnit.HOURS);
      time = Plans.column(PseudoColumns.time(unit, stored));
    } else {
      time = change.timeSource().map(column -> Plans.named(column.name())).orElse(arrival);
    }
    if (transform.isByIngestion()) {
      time = functions.coalesce(time, refusal(change.rule().refusalOfNullTime()));
    }
    Expression resolved =
        Plans.analyzed(read.select(time.as("time"))).expressions().head().children().head();
    List<Expression> values = StoredColumns.values(spark, transform.unit(), resolved);
    Map<String, Column> columns = new LinkedHashMap<>();
    values.forEach(
        each -> columns.put(transform.storedColumns().get(columns.size()), Plans.column(each)));
    return columns;
  }

  private Column asPartitionValue(String name) {
    Column isLost = Plans.named(name).isInCollection(PartitionRule.NO_PARTITION_VALUES);
    Column refusal = refusal(change.rule().refusalOfEmpty(name));
    return functions.when(isLost, refusal).otherwise(Plans.named(name));
  }

  private static Column refusal(String message) {
    return Plans.column(new RowRefusal(Plans.literal(message)));
  }

  private static boolean has(StructType schema, String name) {
    return StoredColumns.field(schema, name).isPresent();
  }
}
