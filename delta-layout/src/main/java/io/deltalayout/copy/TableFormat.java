package io.deltalayout.copy;

import io.deltalayout.table.TableInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a table asks of its data files. */
public final class TableFormat {
  private final TableInfo table;
  private final List<StoredField> fields;

  public TableFormat(TableInfo table, String schemaJson) {
    this.table = table;
    this.fields = StoredField.leavesOf(schemaJson, mapsColumns());
  }

  List<StoredField> fields() {
    return fields;
  }

  boolean isPartitionColumn(StoredField field) {
    return table.partitioning().columns().stream()
        .anyMatch(column -> column.physicalPath().equals(field.physicalPath()));
  }

  boolean mapsColumns() {
    return !mappingMode().equalsIgnoreCase("none");
  }

  /** Iceberg's readers go by field id in either mode of column mapping. */
  boolean readsByFieldId() {
    return mappingMode().equalsIgnoreCase("id") || icebergVersion().isPresent();
  }

  private String mappingMode() {
    return table.properties().getOrDefault("delta.columnMapping.mode", "none");
  }

  /** The version of Iceberg compatibility that is on, which UniForm needs. */
  Optional<String> icebergVersion() {
    return Stream.of("1", "2", "3")
        .filter(v -> Boolean.parseBoolean(table.properties().get("delta.enableIcebergCompatV" + v)))
        .findFirst();
  }

  boolean needsPartitionValuesInFiles() {
    return icebergVersion().isPresent() || supports("materializePartitionColumns");
  }

  /** Counts a feature's preview as the feature. */
  boolean supports(String feature) {
    return table.features().contains(feature) || table.features().contains(feature + "-preview");
  }

  Map<String, String> encryptionProperties() {
    return table.properties().entrySet().stream()
        .filter(entry -> entry.getKey().matches("parquet\\.(encryption|crypto)\\..*"))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
