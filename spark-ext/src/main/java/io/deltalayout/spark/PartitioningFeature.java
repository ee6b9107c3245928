package io.deltalayout.spark;

/** Time partitioning: pseudo columns, decorators, the required filter and expiry. */
final class PartitioningFeature implements Feature {}
