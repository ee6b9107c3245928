package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.Schema;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Keeps a table's {@code layout.} properties and its schema in step through any change. */
final class LayoutMetadata {
  private LayoutMetadata() {}

  static Metadata consistent(String table, Metadata old, Metadata proposed) {
    return withStoredColumns(old, followingColumns(table, old, proposed));
  }

  /**
   * Delta makes every column of a query's result nullable, forgets a generation in REPLACE COLUMNS,
   * and keeps the properties of a table whose partitioning an overwrite replaces.
   */
  private static Metadata withStoredColumns(Metadata old, Metadata proposed) {
    Map<String, String> properties = Snapshots.properties(proposed);
    Optional<TimePartitioning> time = LayoutProperty.PARTITIONING.in(properties);
    if (time.isEmpty()) {
      return proposed;
    }
    List<String> stored = time.get().storedColumns();
    if (!stored.stream().allMatch(proposed.partitionColumns()::contains)) {
      properties.remove(LayoutProperty.PARTITIONING.key());
      return Snapshots.with(proposed, proposed.schema(), properties);
    }
    StructField[] fields = proposed.schema().fields().clone();
    boolean lostGeneration =
        old.schemaString() != null
            && StoredColumns.areGenerated(time.get(), old.schema())
            && GeneratedColumn.getGenerationExpression(proposed.schema().apply(stored.get(0)))
                .isEmpty();
    for (String name : stored) {
      int at = proposed.schema().fieldIndex(name);
      if (time.get().isByIngestion()) {
        fields[at] = new StructField(name, fields[at].dataType(), false, fields[at].metadata());
      } else if (lostGeneration) {
        fields[at] = old.schema().apply(name);
      }
    }
    return Snapshots.with(proposed, new StructType(fields), properties);
  }

  private static Metadata followingColumns(String table, Metadata old, Metadata proposed) {
    Map<String, String> properties = Snapshots.properties(proposed);
    Map<String, String> before = Snapshots.properties(old);
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (LayoutProperty.isLayoutKey(property.getKey())
          && property.getValue().equals(before.get(property.getKey()))) {
        List<List<String>> named = columnsNamedBy(property);
        List<List<String>> now =
            named.stream()
                .map(path -> follow(table, property.getKey(), path, old, proposed))
                .toList();
        if (!now.equals(named)) {
          property.setValue(now.stream().map(SqlText::path).collect(Collectors.joining(", ")));
        }
      }
    }
    return properties.equals(Snapshots.properties(proposed))
        ? proposed
        : Snapshots.with(proposed, proposed.schema(), properties);
  }

  private static List<List<String>> columnsNamedBy(Map.Entry<String, String> property) {
    Map<String, String> alone = Map.of(property.getKey(), property.getValue());
    return LayoutProperty.ZORDER_BY
        .in(alone)
        .or(() -> LayoutProperty.TIME_COLUMN.in(alone).map(List::of))
        .orElse(List.of());
  }

  private static List<String> follow(
      String table, String key, List<String> path, Metadata old, Metadata proposed) {
    Optional<TableColumn> was = columns(old).find(path);
    if (was.isEmpty() || columns(proposed).find(path).isPresent()) {
      return path;
    }
    for (TableColumn column : columns(proposed).columns()) {
      if (column.physicalPath().equals(was.get().physicalPath())) {
        return column.path();
      }
    }
    throw LayoutException.of(
        "Cannot drop column %s of %s: %s names it. Change or unset that property first.",
        was.get().name(), table, key);
  }

  private static Schema columns(Metadata table) {
    return Schema.parse(table.schemaString(), table.columnMappingMode() != NoMapping$.MODULE$);
  }
}
