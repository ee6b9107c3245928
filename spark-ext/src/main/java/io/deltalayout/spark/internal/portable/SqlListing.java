package io.deltalayout.spark.internal.portable;

import io.deltalayout.advisor.Subject;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.log.History;
import io.deltalayout.log.LogEntry;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * Lists a table's files by a query, where its log is out of reach. That reads the columns whose
 * bounds are wanted, and cannot see deleted rows or missing statistics.
 */
record SqlListing(SqlTable table) {
  private static final String CAVEAT =
      "The log could not be read, so a query listed the files. Deleted rows and missing statistics"
          + " were not checked.";

  /** Keeps the instant of a TIMESTAMP, whatever the session's zone. */
  private static final String WITH_OFFSET = "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX";

  Subject subject(Workload workload) {
    TableState info = table.info();
    Set<TableColumn> wanted = new HashSet<>(workload.ofLone(info).columnsOf(info));
    Stream.concat(
            info.get(LayoutProperty.ZORDER_BY).stream().flatMap(List::stream),
            info.get(LayoutProperty.TIME_COLUMN).stream())
        .forEach(path -> info.schema().find(path).ifPresent(wanted::add));
    List<TableColumn> columns =
        info.dataColumns().stream()
            .filter(column -> column.type().isTime() || wanted.contains(column))
            .filter(column -> column.type().hasBounds())
            .toList();
    Survey survey = Survey.of(info, files -> forEachFile(columns, files));
    return new Subject(survey, history(), info.name(), List.of(), List.of(CAVEAT));
  }

  void forEachFile(List<TableColumn> withBounds, Consumer<DataFile> consumer) {
    TableState info = table.info();
    List<TableColumn> partitionColumns = info.partitioning().columns();
    Dataset<Row> rows = table.spark().table(info.name());
    List<Column> keys = new ArrayList<>();
    Stream.of("file_path", "file_size")
        .forEach(field -> keys.add(rows.metadataColumn("_metadata").getField(field)));
    keys.add(
        functions.unix_millis(rows.metadataColumn("_metadata").getField("file_modification_time")));
    partitionColumns.forEach(column -> keys.add(text(column, functions.col(column.sqlName()))));
    Iterator<Row> files =
        rows.groupBy(keys.toArray(Column[]::new)).agg(statistics(withBounds)).toLocalIterator();
    while (files.hasNext()) {
      Row file = files.next();
      List<@Nullable String> values = new ArrayList<>();
      partitionColumns.forEach(column -> values.add(file.getString(3 + values.size())));
      PartitionKey partition = info.partitioning().partitionOf(values, table.zone());
      String stats = file.getString(file.size() - 1);
      consumer.accept(
          new DataFile(
              file.getString(0), file.getLong(1), file.getLong(2), partition, stats, 0, Map.of()));
    }
  }

  /** The JSON that Delta would keep for a file. */
  private static Column statistics(List<TableColumn> columns) {
    Column min = nested(columns, 0, column -> text(column, functions.min(column.sqlName())));
    Column max = nested(columns, 0, column -> text(column, functions.max(column.sqlName())));
    Column nulls =
        nested(columns, 0, it -> functions.count_if(functions.col(it.sqlName()).isNull()));
    Column rows = functions.count("*").as("numRecords");
    return functions.to_json(
        functions.struct(rows, min.as("minValues"), max.as("maxValues"), nulls.as("nullCount")));
  }

  private static Column nested(
      List<TableColumn> columns, int depth, Function<TableColumn, Column> leaf) {
    if (columns.size() == 1 && columns.get(0).path().size() == depth) {
      return leaf.apply(columns.get(0));
    }
    return functions.struct(
        columns.stream()
            .collect(Collectors.groupingBy(column -> column.physicalPath().get(depth)))
            .entrySet()
            .stream()
            .map(field -> nested(field.getValue(), depth + 1, leaf).as(field.getKey()))
            .toArray(Column[]::new));
  }

  private static Column text(TableColumn column, Column value) {
    return column.type() == ColumnKind.TIMESTAMP
        ? functions.date_format(value, WITH_OFFSET)
        : value.cast("string");
  }

  private History history() {
    String parameters =
        "map_filter(coalesce(operationParameters, map()), (key, value) -> value IS NOT NULL)";
    Dataset<Row> all = table.spark().sql("DESCRIBE HISTORY " + table.info().name());
    List<Row> commits =
        all.selectExpr("version", "coalesce(operation, '')", parameters).collectAsList();
    Function<Row, LogEntry> entry =
        row -> new LogEntry(row.getLong(0), row.getString(1), row.getJavaMap(2));
    return History.of(commits.stream().map(entry).toList());
  }
}
