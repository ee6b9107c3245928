package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.table.Expiry;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Judges {@code layout.} properties when a user sets them. */
public final class PropertyChecks {
  private static final Map<String, String> FOR_BIGQUERYS =
      Map.of(
          "partition_expiration_days", "TBLPROPERTIES ('layout.partitionExpiration' = '90 days')",
          "partitionexpirationms", "TBLPROPERTIES ('layout.partitionExpiration' = '90 days')",
          "require_partition_filter", "TBLPROPERTIES ('layout.requirePartitionFilter' = 'true')");

  private PropertyChecks() {}

  /** Delta would store such an option, and nothing would read it. */
  public static void refuseIfBigQuerys(String table, String option) {
    String ours = FOR_BIGQUERYS.get(option.toLowerCase(Locale.ROOT));
    if (ours != null) {
      throw LayoutException.of(
          "Cannot set %s on %s: only BigQuery knows that option. Use %s instead.",
          option, table, ours);
    }
  }

  /** Refuses unknown keys and bad values, and spells our keys our way. */
  public static Map<String, String> checked(String table, Map<String, String> properties) {
    Map<String, String> checked = new HashMap<>();
    properties.forEach((key, value) -> checked.put(checkedKey(table, key, value), value));
    return checked;
  }

  public static String checkedKey(String table, String key, String value) {
    refuseIfPartitioning(table, key);
    return LayoutProperty.isLayoutKey(key) ? LayoutProperty.check(table, key, value).key() : key;
  }

  public static void refuseIfPartitioning(String table, String key) {
    if (key.equalsIgnoreCase(LayoutProperty.PARTITIONING.key())) {
      throw LayoutException.of(
          "Cannot set or unset %s on %s: it records the partitioning. Use PARTITIONED BY, or ALTER TABLE ... DROP LAYOUT.",
          LayoutProperty.PARTITIONING.key(), table);
    }
  }

  /** Refuses those of the properties being set that could have no effect on such a table. */
  public static void requireSuitable(TableState table, Map<String, String> properties) {
    PartitionScheme partitioning = table.partitioning();
    if (LayoutProperty.REQUIRE_PARTITION_FILTER.in(properties).orElse(false)
        && !partitioning.isPartitioned()) {
      throw unsuitable(table, LayoutProperty.REQUIRE_PARTITION_FILTER, "it is not partitioned");
    }
    Optional<String> obstacle = Expiry.obstacle(table);
    if (LayoutProperty.PARTITION_EXPIRATION.in(properties).isPresent() && obstacle.isPresent()) {
      throw unsuitable(table, LayoutProperty.PARTITION_EXPIRATION, obstacle.get());
    }
    LayoutProperty.TIME_COLUMN
        .in(properties)
        .ifPresent(path -> column(table, LayoutProperty.TIME_COLUMN, path));
    for (List<String> path : LayoutProperty.ZORDER_BY.in(properties).orElse(List.of())) {
      if (partitioning.columns().contains(column(table, LayoutProperty.ZORDER_BY, path))) {
        throw unsuitable(
            table, LayoutProperty.ZORDER_BY, String.join(".", path) + " is a partition column");
      }
    }
  }

  private static TableColumn column(
      TableState table, LayoutProperty<?> property, List<String> path) {
    String reason = "it has no column " + String.join(".", path);
    return table.schema().find(path).orElseThrow(() -> unsuitable(table, property, reason));
  }

  private static LayoutException unsuitable(
      TableState table, LayoutProperty<?> property, String reason) {
    return LayoutException.of("Cannot set %s on %s: %s.", property.key(), table.name(), reason);
  }
}
