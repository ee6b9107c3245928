package io.deltalayout.storage;

import io.deltalayout.LayoutException;
import org.apache.hadoop.fs.Path;

/** Parquet's own errors seldom say which file they met. */
public final class Unreadable {
  private Unreadable() {}

  public static LayoutException dataFile(Path file, Exception failure) {
    return new LayoutException(
        "Cannot read the data file %s (%s). If it is lost or damaged, restore it from a backup."
            .formatted(file, failure),
        failure);
  }
}
