package io.deltalayout.spark.internal.portable;

import io.deltalayout.advisor.Subject;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.log.History;
import io.deltalayout.log.LogEntry;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
            .filter(
                column ->
                    column.type().hasBounds()
                        && (column.type().isTime() || wanted.contains(column)))
            .toList();
    return new Subject(
        Survey.of(info, files -> forEachFile(columns, files)),
        history(),
        info.name(),
        List.of(),
        List.of(CAVEAT));
  }

  void forEachFile(List<TableColumn> withBounds, Consumer<DataFile> consumer) {
    TableState info = table.info();
    List<TableColumn> partitionColumns = info.partitioning().columns();
    Dataset<Row> rows = table.spark().table(info.name());
    List<org.apache.spark.sql.Column> keys = new ArrayList<>();
    Stream.of("file_path", "file_size")
        .forEach(field -> keys.add(rows.metadataColumn("_metadata").getField(field)));
    keys.add(
        functions.unix_millis(rows.metadataColumn("_metadata").getField("file_modification_time")));
    partitionColumns.forEach(column -> keys.add(text(column, functions.col(column.sqlName()))));
    Iterator<Row> files =
        rows.groupBy(keys.toArray(org.apache.spark.sql.Column[]::new))
            .agg(statistics(withBounds))
            .toLocalIterator();
    files.forEachRemaining(
        file -> {
          Map<String, @Nullable String> values = new HashMap<>();
          partitionColumns.forEach(
              column ->
                  values.put(column.physicalPath().get(0), file.getString(3 + values.size())));
          consumer.accept(
              new DataFile(
                  file.getString(0),
                  file.getLong(1),
                  file.getLong(2),
                  info.partitioning().partitionOf(values, table.zone()),
                  file.getString(file.size() - 1),
                  0,
                  Map.of()));
        });
  }

  /** The JSON that Delta would keep for a file. */
  private static org.apache.spark.sql.Column statistics(List<TableColumn> columns) {
    return functions.to_json(
        functions.struct(
            functions.count("*").as("numRecords"),
            nested(columns, 0, column -> text(column, functions.min(column.sqlName())))
                .as("minValues"),
            nested(columns, 0, column -> text(column, functions.max(column.sqlName())))
                .as("maxValues"),
            nested(
                    columns,
                    0,
                    column -> functions.count_if(functions.col(column.sqlName()).isNull()))
                .as("nullCount")));
  }

  private static org.apache.spark.sql.Column nested(
      List<TableColumn> columns,
      int depth,
      Function<TableColumn, org.apache.spark.sql.Column> leaf) {
    if (columns.size() == 1 && columns.get(0).path().size() == depth) {
      return leaf.apply(columns.get(0));
    }
    return functions.struct(
        columns.stream()
            .collect(Collectors.groupingBy(column -> column.physicalPath().get(depth)))
            .entrySet()
            .stream()
            .map(field -> nested(field.getValue(), depth + 1, leaf).as(field.getKey()))
            .toArray(org.apache.spark.sql.Column[]::new));
  }

  private static org.apache.spark.sql.Column text(
      TableColumn column, org.apache.spark.sql.Column value) {
    return column.type() == ColumnKind.TIMESTAMP
        ? functions.date_format(value, WITH_OFFSET)
        : value.cast("string");
  }

  private History history() {
    return History.of(
        table
            .spark()
            .sql("DESCRIBE HISTORY " + table.info().name())
            .selectExpr(
                "version",
                "coalesce(operation, '')",
                "map_filter(coalesce(operationParameters, map()), (key, value) -> value IS NOT NULL)")
            .collectAsList()
            .stream()
            .map(
                commit ->
                    new LogEntry(commit.getLong(0), commit.getString(1), commit.getJavaMap(2)))
            .toList());
  }
}
