package io.deltalayout.table;

import io.deltalayout.LayoutException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One snapshot of a table without its files, which may be too many to hold.
 *
 * @param name what messages call the table
 * @param features the protocol's table features, by their names in the log
 */
public record TableState(
    String name,
    String location,
    long version,
    Schema schema,
    PartitionScheme partitioning,
    Map<String, String> properties,
    Set<String> features) {
  public TableState {
    properties = Map.copyOf(properties);
    features = Set.copyOf(features);
  }

  /** Builds the model from what a Delta metadata action holds. */
  public static TableState of(
      String name,
      String location,
      long version,
      String schemaJson,
      List<String> partitionColumns,
      Map<String, String> properties,
      Set<String> features) {
    Schema schema = Schema.parse(schemaJson, !mappingMode(properties).equals("none"));
    List<TableColumn> columns =
        partitionColumns.stream()
            .map(column -> schema.find(column).orElseThrow(() -> notInSchema(name, column)))
            .toList();
    PartitionScheme partitioning =
        PartitionScheme.of(columns, LayoutProperty.PARTITIONING.in(properties));
    return new TableState(name, location, version, schema, partitioning, properties, features);
  }

  private static LayoutException notInSchema(String table, String column) {
    return LayoutException.of(
        "The log of %s is damaged: partition column %s is not in the schema.", table, column);
  }

  public <T> Optional<T> get(LayoutProperty<T> property) {
    return property.in(properties);
  }

  /** The leaves that data files hold and statistics may cover. */
  public List<TableColumn> dataColumns() {
    return schema.columns().stream().filter(c -> !partitioning.columns().contains(c)).toList();
  }

  /** The partition that a decorator names. Refuses an id of another form than this table's. */
  public TimePartition decorator(String id) {
    Optional<PartitionUnit> unit = partitioning.decoratorUnit();
    if (unit.isEmpty()) {
      throw LayoutException.of(
          "%s has no partition $%s: decorators need time partitioning, or a single DATE partition column.",
          name, id);
    }
    Optional<TimePartition> partition = TimePartition.parse(id, unit.get());
    if (partition.isEmpty()) {
      throw LayoutException.of(
          "%s has no partition $%s: it is partitioned by %s, so a decorator is a real time as $%s, or $__NULL__.",
          name, id, unit.get().transform(), unit.get().decoratorForm());
    }
    return partition.get();
  }

  private static String mappingMode(Map<String, String> properties) {
    return properties.getOrDefault("delta.columnMapping.mode", "none").toLowerCase(Locale.ROOT);
  }

  public boolean mapsColumns() {
    return !mappingMode(properties).equals("none");
  }

  public boolean mapsColumnsById() {
    return mappingMode(properties).equals("id");
  }

  /** Whether a property of Delta's is true. */
  public boolean isOn(String key) {
    return Boolean.parseBoolean(properties.get(key));
  }

  public boolean isAppendOnly() {
    return isOn("delta.appendOnly");
  }

  /** Counts a feature's preview as the feature. */
  public boolean supports(String feature) {
    return features.contains(feature) || features.contains(feature + "-preview");
  }

  /** The version of Iceberg compatibility that is on, which UniForm needs. */
  public Optional<String> icebergVersion() {
    return Stream.of("1", "2", "3")
        .filter(version -> isOn("delta.enableIcebergCompatV" + version))
        .findFirst();
  }

  public boolean needsPartitionValuesInFiles() {
    return icebergVersion().isPresent() || supports("materializePartitionColumns");
  }

  /** Databricks' preview called the feature {@code liquid}. */
  public boolean hasLiquidClustering() {
    return features.contains("clustering") || features.contains("liquid");
  }
}
