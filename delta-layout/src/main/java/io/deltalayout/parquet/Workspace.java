package io.deltalayout.parquet;

import io.deltalayout.table.DataFile;
import java.io.File;
import java.util.function.LongPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** What a rewrite needs from the task that runs it. */
public interface Workspace {
  Configuration hadoop();

  /** An unused path for a data file. The owner deletes it if the rewrite fails. */
  Path newDataFile();

  /** An unused path on a local disk. */
  File newScratchFile();

  /** Claims heap until the rewrite ends; false if there is not that much to be had. */
  boolean reserve(long bytes);

  /** Holds for the positions in the file that its deletion vector hides. */
  LongPredicate deletedRows(DataFile file);

  void throwIfCancelled();
}
