package io.deltalayout.cluster;

import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableState;
import java.io.Serializable;
import java.util.Optional;

/**
 * Which files OPTIMIZE aims for, and which it finds wanting.
 *
 * @param smallBelowBytes a smaller file is merged with its neighbours
 * @param maxDeletedShare a file whose deletion vector hides more of its rows is rewritten
 */
public record FileSizes(long targetBytes, long smallBelowBytes, double maxDeletedShare)
    implements Serializable {
  private static final long FILES_IN_A_LARGE_TABLE = 10_240;

  /** With Delta's default share of deleted rows. */
  public static FileSizes of(long targetBytes) {
    // Topping up a file that is three quarters full copies much to gain little.
    return new FileSizes(targetBytes, targetBytes - targetBytes / 4, 0.05);
  }

  /**
   * The table's property, else the session's setting, else a size that follows the table's.
   *
   * @param sessionMaxBytes Delta's {@code optimize.maxFileSize}, if the user set it
   */
  public static long targetBytes(
      TableState table, long tableBytes, Optional<Long> sessionMaxBytes) {
    long bySize = Math.max(256 * ByteSize.MB, tableBytes / FILES_IN_A_LARGE_TABLE);
    return table
        .get(LayoutProperty.TARGET_FILE_SIZE)
        .or(() -> sessionMaxBytes)
        .orElse(Math.min(bySize, ByteSize.GB));
  }

  public long filesFor(long bytes) {
    return Math.max(1, (long) Math.ceil((double) bytes / targetBytes));
  }

  public boolean hasManyDeletedRows(DataFile file) {
    return deletedShare(file) > maxDeletedShare;
  }

  /** About what the file would take without its deleted rows. */
  public static long liveBytes(DataFile file) {
    return file.bytes() - (long) (file.bytes() * deletedShare(file));
  }

  private static double deletedShare(DataFile file) {
    if (file.deletedRows() == 0) {
      return 0;
    }
    // Without a row count, half is a guess that gets the file rewritten.
    return (double) file.deletedRows() / StatsReader.rows(file).orElse(2 * file.deletedRows());
  }
}
