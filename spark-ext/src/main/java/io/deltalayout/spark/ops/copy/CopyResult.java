package io.deltalayout.spark.ops.copy;

import java.util.List;
import java.util.OptionalLong;

/**
 * The outcome of a partition copy.
 *
 * @param version the target's commit; empty for a dry run, or if there was nothing to copy
 */
public record CopyResult(OptionalLong version, List<CopiedPartition> partitions) {
  public static final CopyResult NOTHING = new CopyResult(OptionalLong.empty(), List.of());

  public CopyResult {
    partitions = List.copyOf(partitions);
  }
}
