package io.deltalayout.spark.ops.upkeep;

/** What a query would read of one table, after partition pruning and data skipping. */
public record ScanEstimate(
    String table,
    long scanFiles,
    long scanBytes,
    long scanPartitions,
    long totalFiles,
    long totalBytes) {}
