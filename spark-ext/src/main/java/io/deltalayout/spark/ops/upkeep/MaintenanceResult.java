package io.deltalayout.spark.ops.upkeep;

/**
 * What one round of maintenance did to a table.
 *
 * @param rewrittenFiles how many files OPTIMIZE replaced by {@code newFiles}
 */
public record MaintenanceResult(
    int expiredPartitions, long rewrittenFiles, long rewrittenBytes, long newFiles) {}
