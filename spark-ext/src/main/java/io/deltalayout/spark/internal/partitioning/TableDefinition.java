package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.spark.internal.delta.TimeTransforms;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What CREATE and REPLACE ask the catalog for. */
public record TableDefinition(
    StructType schema, List<Transform> partitioning, Map<String, String> properties) {
  /** The same table in stock Delta's terms, with the {@code layout.} properties checked. */
  public TableDefinition forDelta(String table) {
    Map<String, String> checked = PropertyChecks.checked(table, properties);
    TableDefinition plain =
        TimeTransforms.among(partitioning)
            .map(time -> withStoredColumns(table, time, checked))
            .orElse(new TableDefinition(schema, partitioning, checked));
    for (String key : properties.keySet()) {
      boolean isOption = key.startsWith(TableCatalog.OPTION_PREFIX);
      if (isOption || LayoutProperty.PARTITIONING.in(plain.properties).isPresent()) {
        PropertyChecks.refuseIfBigQuerys(
            table, isOption ? key.substring(TableCatalog.OPTION_PREFIX.length()) : key);
      }
    }
    // With no columns, the statement registers a table that exists and is defined elsewhere.
    if (!schema.isEmpty() && checked.keySet().stream().anyMatch(LayoutProperty::isLayoutKey)) {
      List<String> columns =
          plain.partitioning.stream()
              .flatMap(item -> TimeTransforms.plainColumn(item).stream())
              .toList();
      PropertyChecks.requireSuitable(
          TableState.of(table, table, -1, plain.schema.json(), columns, plain.properties, Set.of()),
          checked);
    }
    return plain;
  }

  private TableDefinition withStoredColumns(
      String table, TimePartitioning time, Map<String, String> checked) {
    List<Transform> rest = partitioning.subList(1, partitioning.size());
    if (partitioning.stream().anyMatch(item -> item.name().contains("cluster_by"))) {
      throw clusterBy(table);
    }
    if (TimeTransforms.among(rest).isPresent()) {
      throw LayoutException.of(
          "Cannot partition %s that way: it takes one time transform, before any other partition column.",
          table);
    }
    StructType columns = schema;

    if (!TimeTransforms.isStamped(partitioning.get(0))) {
      for (StructField field : StoredColumns.fields(table, time, schema)) {
        columns = columns.add(field);
      }
    }
    Map<String, String> all = new HashMap<>(StoredColumns.properties(time));
    all.putAll(checked);
    return new TableDefinition(
        columns,
        Stream.concat(time.storedColumns().stream().map(TimeTransforms::identity), rest.stream())
            .toList(),
        all);
  }

  public static LayoutException clusterBy(String table) {
    return LayoutException.of(
        "%s cannot have both time partitioning and CLUSTER BY. Set TBLPROPERTIES ('layout.zorderBy' = 'a, b') instead, and OPTIMIZE clusters each partition by those columns.",
        table);
  }

  public Transform[] transforms() {
    return partitioning.toArray(Transform[]::new);
  }
}
