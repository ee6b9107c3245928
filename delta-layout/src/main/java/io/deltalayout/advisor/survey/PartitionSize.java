package io.deltalayout.advisor.survey;

import io.deltalayout.table.PartitionKey;

/**
 * The totals of one partition.
 *
 * @param countedRows live rows; {@link FileSummary#UNKNOWN} if any file has no count
 */
public record PartitionSize(
    PartitionKey partition,
    long files,
    long bytes,
    long countedRows,
    long firstArrivalMillis,
    long lastArrivalMillis) {
  static PartitionSize of(FileSummary file) {
    long rows = file.rows() == FileSummary.UNKNOWN ? file.rows() : file.rows() - file.deletedRows();
    return new PartitionSize(
        file.partition(), 1, file.bytes(), rows, file.arrivedAtMillis(), file.arrivedAtMillis());
  }

  PartitionSize plus(PartitionSize other) {
    boolean counted = hasRows() && other.hasRows();
    return new PartitionSize(
        partition,
        files + other.files,
        bytes + other.bytes,
        counted ? countedRows + other.countedRows : FileSummary.UNKNOWN,
        Math.min(firstArrivalMillis, other.firstArrivalMillis),
        Math.max(lastArrivalMillis, other.lastArrivalMillis));
  }

  public boolean hasRows() {
    return countedRows != FileSummary.UNKNOWN;
  }
}
