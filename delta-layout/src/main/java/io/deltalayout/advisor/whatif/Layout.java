package io.deltalayout.advisor.whatif;

import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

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
    List<String> items = new ArrayList<>();
    for (TimePartitioning time : partitioning.time().stream().toList()) {
      String column = time.column().orElse(TimePartitioning.PARTITION_TIME);
      items.add(time.unit().transform() + "(" + column + ")");
    }
    partitioning.ordinaryColumns().forEach(column -> items.add(column.name()));
    return String.join(", ", items);
  }
}
