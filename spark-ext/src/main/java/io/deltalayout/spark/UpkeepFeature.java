package io.deltalayout.spark;

/** Keeps a table's order through DML, and maintains it after writes. */
final class UpkeepFeature implements Feature {}
