package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import java.io.Serializable;
import org.apache.parquet.column.ParquetProperties;

/** How many rows the new files, their row groups and their pages should hold. */
public record Shape(long fileRows, int rowGroupRows, int pageRows) implements Serializable {
  // Smaller row groups skip more on paper, but each costs a reader a dictionary and a seek for
  // every column. Pages have no such cost, and the page index skips them.
  private static final long MIN_ROW_GROUP_ROWS = 1 << 17;
  private static final long MAX_ROW_GROUP_ROWS = 1 << 20;
  private static final long MAX_ROW_GROUP_BYTES = 32 * ByteSize.MB;
  private static final long MIN_PAGE_ROWS = 1 << 11;
  private static final long MAX_PAGE_ROWS = 1 << 14;

  /** Bounds the memory for encoding a row group, where its rows take next to no bytes. */
  private static final long MAX_MERGED_ROWS = 1 << 22;

  /**
   * For rows that keep their order. Small pages and row groups would cost them bytes, and skip
   * little more.
   */
  public static Shape ofMerge(long rows, long bytes) {
    long file = Math.max(1, rows);
    long rowGroup =
        Math.max(1, Math.min(Math.min(file, MAX_MERGED_ROWS), rowsInMaxBytes(rows, bytes)));
    return new Shape(
        file,
        (int) rowGroup,
        (int) Math.min(ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT, rowGroup));
  }

  /** The same, cut into files of about {@code fileBytes}. */
  public static Shape ofSplit(ParquetFiles files, long fileBytes) {
    long rows = files.rows();
    long bytes = files.compressedBytes();
    Shape whole = ofMerge(rows, bytes);
    long file =
        Math.max(1, (long) ((double) rows * (double) fileBytes / (double) Math.max(1, bytes)));
    return new Shape(
        file, (int) Math.min(file, whole.rowGroupRows), (int) Math.min(file, whole.pageRows));
  }

  private static long rowsInMaxBytes(long rows, long bytes) {
    return (long) ((double) rows / (double) Math.max(1, bytes) * MAX_ROW_GROUP_BYTES);
  }

  /**
   * For {@code rows} that now take {@code bytes}, to be spread evenly over {@code files}.
   *
   * @param leastRowGroupRows below which the dictionaries of each row group would add too many
   *     bytes
   */
  public static Shape of(long rows, long bytes, long files, long leastRowGroupRows) {
    long file = Math.max(1, (rows + files - 1) / files);
    long wanted =
        Math.max(
            Math.min(Math.max(file / 8, MIN_ROW_GROUP_ROWS), MAX_ROW_GROUP_ROWS),
            Math.min(leastRowGroupRows, MAX_MERGED_ROWS));
    long rowGroup = Math.max(1, Math.min(file, Math.min(wanted, rowsInMaxBytes(rows, bytes))));
    long page = Math.min(Math.max(file / 32, MIN_PAGE_ROWS), MAX_PAGE_ROWS);
    return new Shape(file, (int) rowGroup, (int) Math.min(page, rowGroup));
  }
}
