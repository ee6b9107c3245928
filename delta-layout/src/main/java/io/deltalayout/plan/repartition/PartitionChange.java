package io.deltalayout.plan.repartition;

import io.deltalayout.log.History;
import io.deltalayout.log.LogEntry;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Optional;

/**
 * When a table's partitioning may change. The advisor and ALTER TABLE judge by the same rules.
 *
 * @param restamps whether rows would take their ingestion time from a column
 */
public record PartitionChange(TableState table, PartitionScheme target, boolean restamps) {
  /** What history calls the change. */
  public static final String OPERATION = "CHANGE PARTITIONING";

  /** Why the change is refused even with FORCE, and the way out. */
  public Optional<String> obstacle() {
    if (table.hasLiquidClustering()) {
      return Optional.of("it has liquid clustering, which rules out partitions");
    } else if (table.get(LayoutProperty.PARTITION_EXPIRATION).isPresent()) {
      return Optional.of(unsetFirst(LayoutProperty.PARTITION_EXPIRATION));
    } else if (table.get(LayoutProperty.REQUIRE_PARTITION_FILTER).orElse(false)) {
      return Optional.of(unsetFirst(LayoutProperty.REQUIRE_PARTITION_FILTER));
    }
    if (hasChangeFeed() && dropsAStoredColumn() && table.mapsColumns()) {
      return Optional.of(
          "that drops a stored time column, which Delta refuses beside column mapping and a change feed, so set delta.enableChangeDataFeed to false for the change");
    }
    return table.get(LayoutProperty.ZORDER_BY).orElse(List.of()).stream()
        .flatMap(path -> table.schema().find(path).stream())
        .filter(target.columns()::contains)
        .findFirst()
        .map(column -> "%s is in layout.zorderBy, so take it out first".formatted(column.name()));
  }

  private boolean hasChangeFeed() {
    return table.isOn("delta.enableChangeDataFeed");
  }

  /** Those of ingestion time stay as ordinary columns when no transform follows. */
  private boolean dropsAStoredColumn() {
    List<String> kept = target.time().map(TimePartitioning::storedColumns).orElse(List.of());
    boolean allStay = table.partitioning().isByIngestion() && target.time().isEmpty();
    Optional<List<String>> stored =
        table.partitioning().time().map(TimePartitioning::storedColumns);
    return !allStay && !kept.containsAll(stored.orElse(List.of()));
  }

  private static String unsetFirst(LayoutProperty<?> property) {
    return "%s depends on the present partitions, so unset it first".formatted(property.key());
  }

  /** Why the change needs FORCE. */
  public Optional<String> danger(History history) {
    PartitionScheme current = table.partitioning();
    if (current.isByIngestion() && target.time().isPresent()) {
      if (restamps || !target.isByIngestion()) {
        return Optional.of("it would replace the rows' ingestion times, for good");
      }
      PartitionUnit from = current.time().orElseThrow().unit();
      PartitionUnit to = target.time().orElseThrow().unit();
      if (to.compareTo(from) > 0) {
        return Optional.of(
            "it would coarsen ingestion times from %s to %s, for good"
                .formatted(from.transform(), to.transform()));
      }
    }
    if (hasChangeFeed()) {
      return Optional.of(
          "its change feed is on, and could afterwards be read only from the change onwards");
    }
    if (!current.isPartitioned()) {
      return Optional.empty();
    }
    String danger =
        "version %s overwrote partitions, and the same job would afterwards overwrite "
            + (target.isPartitioned() ? "other rows" : "the whole table");
    return history
        .latest(commit -> commit.operation().equals(OPERATION) || overwritesPartitions(commit))
        .filter(PartitionChange::overwritesPartitions)
        .map(commit -> danger.formatted(commit.version()));
  }

  /**
   * Before Delta 4 a dynamic overwrite is logged like a full one, and no version says when it was
   * not dynamic. So every overwrite counts, but the one that made the table.
   */
  private static boolean overwritesPartitions(LogEntry commit) {
    boolean overwrites =
        commit.parameter("mode").equalsIgnoreCase("overwrite")
            || Boolean.parseBoolean(commit.parameter("isDynamicPartitionOverwrite"))
            || (commit.operation().contains("REPLACE TABLE")
                && !commit.parameter("predicate").isEmpty());
    return overwrites && commit.version() > 0;
  }
}
