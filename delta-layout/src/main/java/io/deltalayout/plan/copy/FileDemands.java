package io.deltalayout.plan.copy;

import io.deltalayout.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a table asks of its data files. */
public final class FileDemands {
  private final TableState table;
  private final List<StoredField> fields;
  private final boolean mayEncrypt;

  /**
   * Describes one table.
   *
   * @param mayEncrypt whether the table or the session sets up Parquet encryption
   */
  public FileDemands(TableState table, String schemaJson, boolean mayEncrypt) {
    this.mayEncrypt = mayEncrypt;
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

  boolean mayEncrypt() {
    return mayEncrypt;
  }
}
