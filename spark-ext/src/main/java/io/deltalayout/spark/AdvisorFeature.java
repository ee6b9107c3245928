package io.deltalayout.spark;

/** Advice, and the changes of partitioning that it proposes. */
final class AdvisorFeature implements Feature {}
