package io.deltalayout.advisor.survey;

import io.deltalayout.table.PartitionKey;

/**
 * The little that is kept of every file: 48 bytes, so that a million fit in a small heap.
 *
 * @param rows including deleted ones; {@link #UNKNOWN} if the log has no count
 */
public record FileSummary(
    PartitionKey partition, long bytes, long rows, long deletedRows, long arrivedAtMillis) {
  static final long UNKNOWN = -1;

  /** The share of the file that its deletion vector hides. */
  public double deletedShare() {
    return rows > 0 ? (double) deletedRows / rows : 0;
  }
}
