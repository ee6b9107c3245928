package io.deltalayout.parquet;

/**
 * Some rows of one column as Parquet stores them: levels for each entry, and the values without the
 * NULLs.
 */
final class Entries {
  final ValueStore store;
  long[] values = {};
  byte[] definitionLevels = {};

  /** Empty unless the column is repeated. */
  byte[] repetitionLevels = {};

  int count;
  int valueCount;

  Entries(ValueStore store) {
    this.store = store;
  }
}
