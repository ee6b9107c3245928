package io.deltalayout.parquet;

import io.deltalayout.table.DataFile;
import java.io.File;
import java.util.List;
import java.util.function.LongPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** What a rewrite needs from the task that runs it. */
public interface Workspace {
  Configuration hadoop();

  /** The table's folder. */
  Path root();

  /**
   * An unused path in a partition, both as the log spells them. The owner deletes the file if the
   * rewrite fails.
   */
  String newDataFile(List<@Nullable String> partitionValues);

  /** An unused path on a local disk. */
  File newScratchFile();

  /** Claims heap until the rewrite ends; false if there is not that much to be had. */
  boolean reserve(long bytes);

  /** Holds for the positions in the file that its deletion vector hides. */
  LongPredicate deletedRows(DataFile file);

  void throwIfCancelled();
}
