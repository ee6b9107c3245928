package io.deltalayout.spark;

/** OPTIMIZE in ingestion order, and the incremental Z-order. */
final class OptimizeFeature implements Feature {}
