package io.deltalayout.table;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of a table's partition columns, in their order. Each value has one spelling (see
 * {@link PartitionScheme#partitionOf}), so equal partitions are equal records.
 */
public record PartitionKey(List<@Nullable String> values) implements Serializable {
  /** The single partition of an unpartitioned table. */
  public static final PartitionKey NONE = new PartitionKey(List.of());

  public PartitionKey {
    values = Collections.unmodifiableList(new ArrayList<>(values));
  }

  public static PartitionKey of(@Nullable String... values) {
    return new PartitionKey(Arrays.asList(values));
  }
}
