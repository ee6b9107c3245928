package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import java.io.Serializable;

/** How many rows the new files, their row groups and their pages should hold. */
public record Shape(long fileRows, int rowGroupRows, int pageRows) implements Serializable {
  // Smaller row groups skip more on paper, but each costs a reader a dictionary and a seek for
  // every column. Pages have no such cost, and the page index skips them.
  private static final long MIN_ROW_GROUP_ROWS = 1 << 17;
  private static final long MAX_ROW_GROUP_ROWS = 1 << 20;
  private static final long MAX_ROW_GROUP_BYTES = 32 * ByteSize.MB;
  private static final long MIN_PAGE_ROWS = 1 << 11;
  private static final long MAX_PAGE_ROWS = 1 << 14;

  /** For {@code rows} that now take {@code bytes}, to be spread evenly over {@code files}. */
  public static Shape of(long rows, long bytes, long files) {
    long file = Math.max(1, (rows + files - 1) / files);
    long rowsInMaxBytes =
        (long) ((double) rows / (double) Math.max(1, bytes) * MAX_ROW_GROUP_BYTES);
    long wanted = Math.min(Math.max(file / 8, MIN_ROW_GROUP_ROWS), MAX_ROW_GROUP_ROWS);
    long rowGroup = Math.max(1, Math.min(file, Math.min(wanted, rowsInMaxBytes)));
    long page = Math.min(Math.max(file / 32, MIN_PAGE_ROWS), MAX_PAGE_ROWS);
    return new Shape(file, (int) rowGroup, (int) Math.min(page, rowGroup));
  }
}
