package io.deltalayout.parquet;

import io.deltalayout.table.Field;
import io.deltalayout.table.PartitionUnit;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a row's new partition follows from its values.
 *
 * @param keys top-level fields, of which the first is a time if there is a {@code unit}
 * @param needsTime whether that is an ingestion time, which is never NULL
 * @param refusal starts the message for a row that has no partition
 */
public record PartitionRule(
    List<Field> keys, @Nullable PartitionUnit unit, boolean needsTime, String refusal)
    implements Serializable {
  /** Spark's writer makes NULL of these. */
  public static final List<String> NO_PARTITION_VALUES = List.of("", "__HIVE_DEFAULT_PARTITION__");

  public String refusalOfNullTime() {
    return refusal
        + keys.get(0).name()
        + " is NULL in some rows, and every row needs an ingestion time. Fill it in first.";
  }

  public String refusalOfEmpty(String column) {
    return refusal
        + column
        + " holds an empty string, which as a partition value would become NULL. Update those rows first.";
  }
}
