package io.deltalayout.spark.internal.portable;

import io.deltalayout.LayoutException;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** Replaces whole partitions in one commit of Delta's own writer, whatever the session's mode. */
public final class PartitionOverwrite {
  private PartitionOverwrite() {}

  /** Replaces the table's decorated partition, or else each partition that the rows belong to. */
  public static void run(SqlTable table, Dataset<Row> rows) {
    TableState info = table.info();
    boolean byIngestion = info.partitioning().isByIngestion();
    if (table.decorator().isPresent()) {
      Map<String, Column> stored = storedValues(info.partitioning(), table.decorator().get());
      if (byIngestion && stored.containsValue(null)) {
        throw refusal(info, "every row has an ingestion time, so there is no partition __NULL__.");
      }
      Map<String, Column> stamps = new LinkedHashMap<>(byIngestion ? stored : Map.of());
      stamps.keySet().removeIf(name -> has(rows, name));
      write(info, () -> rows.withColumns(stamps).writeTo(info.name()).overwrite(selecting(stored)));
    } else if (byIngestion && !has(rows, TimePartitioning.DATE_COLUMN)) {
      throw refusal(
          info,
          "the rows name no partition. Call partition(id) first, or give them a layout_date.");
    } else {
      requirePartitioned(info);
      write(info, () -> rows.writeTo(info.name()).overwritePartitions());
    }
  }

  /** The same in a session with the extension, which knows decorated names and stamps rows. */
  public static void runWithExtension(
      TableState table, String sqlName, boolean decorated, Dataset<Row> rows) {
    requirePartitioned(table);
    DataFrameWriterV2<Row> writer = rows.writeTo(sqlName);
    write(
        table,
        decorated ? () -> writer.overwrite(functions.lit(true)) : writer::overwritePartitions);
  }

  private static void requirePartitioned(TableState table) {
    if (!table.partitioning().isPartitioned()) {
      throw refusal(
          table,
          "it is not partitioned, so that would replace all of it. Use INSERT OVERWRITE for that.");
    }
  }

  /** By column; null for the partition of NULL times. */
  private static Map<String, @Nullable Column> storedValues(
      PartitionScheme partitioning, TimePartition time) {
    Map<String, @Nullable Column> values = new LinkedHashMap<>();
    values.put(
        partitioning.timeColumns().get(0).name(),
        time.start().map(start -> functions.lit(start.toLocalDate())).orElse(null));
    if (time.unit() == PartitionUnit.HOURS && time.start().isPresent()) {
      values.put(TimePartitioning.HOUR_COLUMN, functions.lit(time.start().get().getHour()));
    }
    return values;
  }

  private static Column selecting(Map<String, @Nullable Column> values) {
    List<Column> parts = new ArrayList<>();
    values.forEach((name, value) -> parts.add(is(functions.col(SqlText.identifier(name)), value)));
    return parts.stream().reduce(Column::and).orElseThrow();
  }

  private static Column is(Column column, @Nullable Column value) {
    return value == null ? column.isNull() : column.equalTo(value);
  }

  private static boolean has(Dataset<Row> rows, String column) {
    return Arrays.stream(rows.columns()).anyMatch(column::equalsIgnoreCase);
  }

  private interface Write {
    void run() throws NoSuchTableException;
  }

  private static void write(TableState table, Write write) {
    try {
      write.run();
    } catch (NoSuchTableException e) {
      throw new LayoutException("%s was dropped meanwhile.".formatted(table.name()), e);
    }
  }

  private static LayoutException refusal(TableState table, String causeAndWayOut) {
    return LayoutException.of(
        "Cannot overwrite partitions of %s: %s", table.name(), causeAndWayOut);
  }
}
