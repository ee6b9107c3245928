package io.deltalayout.parquet;

import io.deltalayout.table.DataFile;
import java.io.File;
import java.util.List;
import java.util.UUID;
import java.util.function.LongPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A task's surroundings, in one folder. */
final class LocalWorkspace implements Workspace {
  private static final Configuration HADOOP = new Configuration();

  private final java.nio.file.Path folder;
  private final LongPredicate deleted;

  LocalWorkspace(java.nio.file.Path folder, LongPredicate deleted) {
    this.folder = folder;
    this.deleted = deleted;
  }

  @Override
  public Path root() {
    return new Path(folder.toUri());
  }

  @Override
  public Configuration hadoop() {
    return HADOOP;
  }

  @Override
  public String newDataFile(List<String> partitionValues) {
    return UUID.randomUUID() + ".parquet";
  }

  Path pathOf(WrittenFile file) {
    return DataFile.locate(root(), file.path());
  }

  @Override
  public File newScratchFile() {
    return folder.resolve(UUID.randomUUID().toString()).toFile();
  }

  @Override
  public boolean reserve(long bytes) {
    return true;
  }

  @Override
  public LongPredicate deletedRows(DataFile file) {
    return deleted;
  }

  @Override
  public void throwIfCancelled() {}
}
