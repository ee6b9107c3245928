package io.deltalayout.spark;

/** Partition copy, asked for and automatic. */
final class CopyFeature implements Feature {}
