package io.deltalayout.advisor.whatif;

import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A partitioning, and the order that OPTIMIZE then keeps: by these columns, or else by arrival. */
public record Layout(PartitionScheme partitioning, List<TableColumn> zOrder) {
  public Layout {
    zOrder = List.copyOf(zOrder);
  }

  public static Layout clustered(PartitionScheme partitioning) {
    return new Layout(partitioning, List.of());
  }

  public String name() {
    String parts = partitioning.isPartitioned() ? "by " + describe(partitioning) : "unpartitioned";
    if (zOrder.isEmpty()) {
      return partitioning.isPartitioned() ? parts : parts + ", clustered";
    }
    return parts
        + ", Z-order "
        + zOrder.stream().map(TableColumn::name).collect(Collectors.joining(", "));
  }

  /** The items of {@code PARTITIONED BY}, for people to read. */
  public static String describe(PartitionScheme partitioning) {
    Stream<String> time =
        partitioning.time().stream()
            .map(
                by ->
                    by.unit().transform()
                        + "("
                        + by.column().orElse(TimePartitioning.PARTITION_TIME)
                        + ")");
    return Stream.concat(time, partitioning.ordinaryColumns().stream().map(TableColumn::name))
        .collect(Collectors.joining(", "));
  }
}
