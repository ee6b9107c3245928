package io.deltalayout.spark.internal.repartition;

import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Optional;

/**
 * The partitioning that a table should have.
 *
 * @param columns the ordinary partition columns, which follow the time transform
 * @param from the column that gives rows their ingestion time
 */
public record RepartitionRequest(
    Optional<TimePartitioning> time, List<String> columns, Optional<String> from, boolean force) {
  public static final RepartitionRequest NOT_PARTITIONED =
      new RepartitionRequest(Optional.empty(), List.of(), Optional.empty(), false);

  public RepartitionRequest {
    columns = List.copyOf(columns);
  }

  public RepartitionRequest withFrom(String column) {
    return new RepartitionRequest(time, columns, Optional.of(column), force);
  }

  public RepartitionRequest forced() {
    return new RepartitionRequest(time, columns, from, true);
  }

  /** Reads a leading {@code _PARTITIONDATE} as BigQuery does, unless the table has that column. */
  RepartitionRequest on(TableState table) {
    String date = TimePartitioning.PARTITION_DATE;
    if (time.isPresent()
        || columns.isEmpty()
        || !columns.get(0).equalsIgnoreCase(date)
        || table.schema().find(date).isPresent()) {
      return this;
    }
    return new RepartitionRequest(
        Optional.of(TimePartitioning.byIngestion(PartitionUnit.DAYS)),
        columns.subList(1, columns.size()),
        from,
        force);
  }
}
