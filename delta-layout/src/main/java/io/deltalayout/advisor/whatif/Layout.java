package io.deltalayout.advisor.whatif;

import io.deltalayout.table.Column;
import io.deltalayout.table.ColumnType;
import io.deltalayout.table.Partitioning;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A partitioning, and the order that OPTIMIZE then keeps: by these columns, or else by arrival. */
public record Layout(Partitioning partitioning, List<Column> zOrder) {
  public Layout {
    zOrder = List.copyOf(zOrder);
  }

  public static Layout clustered(Partitioning partitioning) {
    return new Layout(partitioning, List.of());
  }

  /** Partitions by a time transform alone. */
  public static Partitioning by(TimePartitioning time) {
    return new Partitioning(
        time.storedColumns().stream()
            .map(
                name ->
                    Column.of(
                        name,
                        name.equals(TimePartitioning.DATE_COLUMN)
                            ? ColumnType.DATE
                            : ColumnType.INTEGER))
            .toList(),
        Optional.of(time));
  }

  public String name() {
    String parts = partitioning.isPartitioned() ? "by " + describe(partitioning) : "unpartitioned";
    if (zOrder.isEmpty()) {
      return partitioning.isPartitioned() ? parts : parts + ", clustered";
    }
    return parts
        + ", Z-order "
        + zOrder.stream().map(Column::name).collect(Collectors.joining(", "));
  }

  /** The items of {@code PARTITIONED BY}, for people to read. */
  public static String describe(Partitioning partitioning) {
    Stream<String> time =
        partitioning.time().stream()
            .map(
                transform ->
                    "%s(%s)"
                        .formatted(
                            transform.unit().transform(),
                            transform.column().orElse(TimePartitioning.PARTITION_TIME)));
    return Stream.concat(time, partitioning.ordinaryColumns().stream().map(Column::name))
        .collect(Collectors.joining(", "));
  }
}
