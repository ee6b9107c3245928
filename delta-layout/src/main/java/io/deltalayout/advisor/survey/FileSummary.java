package io.deltalayout.advisor.survey;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import java.util.Map;

/**
 * The little that is kept of every file: 56 bytes, so that a million fit in a small heap.
 *
 * @param rows including deleted ones; {@link #UNKNOWN} if the log has no count
 */
public record FileSummary(
    PartitionKey partition,
    long bytes,
    long rows,
    long deletedRows,
    long arrivedAtMillis,
    boolean isZOrdered) {
  static final long UNKNOWN = -1;

  /** The share of the file that its deletion vector hides. */
  public double deletedShare() {
    return rows > 0 ? (double) deletedRows / rows : 0;
  }

  /** The file again, as far as a planner needs it. */
  public DataFile entry() {
    String stats = deletedRows > 0 && rows > 0 ? "{\"numRecords\":" + rows + "}" : null;
    DataFile file =
        new DataFile("", bytes, arrivedAtMillis, partition, stats, deletedRows, Map.of());
    return isZOrdered ? FileTags.asZOrdered(file) : file;
  }
}
