package io.deltalayout.table;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** When a table's partitions expire: {@code lifetime} after their end. */
public record Expiry(PartitionScheme partitioning, Duration lifetime) {
  /** Empty unless the table sets an expiration and can honour it. */
  public static Optional<Expiry> of(TableState table) {
    return table
        .get(LayoutProperty.PARTITION_EXPIRATION)
        .filter(lifetime -> obstacle(table).isEmpty())
        .map(lifetime -> new Expiry(table.partitioning(), lifetime));
  }

  /** Why partitions of this table cannot expire. */
  public static Optional<String> obstacle(TableState table) {
    if (table.partitioning().decoratorUnit().isEmpty()) {
      return Optional.of("expiry needs time partitioning, or a single DATE partition column");
    }
    return table.isAppendOnly() ? Optional.of("it is append-only") : Optional.empty();
  }

  /** Empty for the partition of NULL times, which never expires. */
  public Optional<Instant> expiresAt(PartitionKey partition) {
    return partitioning
        .timeOf(partition)
        .flatMap(TimePartition::end)
        .map(end -> end.plus(lifetime));
  }

  public boolean isExpired(PartitionKey partition, Instant now) {
    return expiresAt(partition).filter(expiry -> !expiry.isAfter(now)).isPresent();
  }

  /** Every earlier partition has expired by {@code now}. */
  public TimePartition oldestKept(Instant now) {
    return TimePartition.holding(now.minus(lifetime), partitioning.decoratorUnit().orElseThrow());
  }
}
