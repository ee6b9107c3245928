package io.deltalayout.advisor.whatif;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a table would be like in one layout.
 *
 * @param layout empty for the table as it is
 * @param partitions 1 if unpartitioned
 * @param partitionsInAYear empty if history shows no steady growth
 * @param bytesToRewrite at most: a change of partitioning reuses the files that it can
 * @param bytesPerQuery the size of the files that the workload's mean query cannot skip
 */
public record Estimate(
    Optional<Layout> layout,
    long partitions,
    OptionalLong partitionsInAYear,
    long medianPartitionBytes,
    long files,
    long meanFileBytes,
    long bytesToRewrite,
    long bytesPerQuery) {

  public String name() {
    return layout.map(Layout::name).orElse("as it is");
  }
}
