package io.deltalayout.spark.ops.optimize;

import io.deltalayout.parquet.Workspace;
import io.deltalayout.table.DataFile;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.delta.deletionvectors.StoredBitmap;
import org.apache.spark.sql.delta.storage.dv.HadoopFileSystemDVStore;

/**
 * A task's share of its executor. Memory is claimed from Spark, which evicts caches to grant it.
 */
final class TaskWorkspace extends MemoryConsumer implements Workspace {
  private final Configuration hadoop;
  private final FileTask task;
  private final String codec;
  private final long limitBytes;
  private final List<Path> dataFiles = new ArrayList<>();

  TaskWorkspace(FileTask task, Configuration hadoop, String codec, long limitBytes) {
    super(TaskContext.get().taskMemoryManager(), MemoryMode.ON_HEAP);
    this.hadoop = hadoop;
    this.task = task;
    this.codec = codec;
    this.limitBytes = limitBytes;
  }

  /** Spark would let the first task take everything, and send the next one down the slow path. */
  static long fairShareBytes(int tasksPerExecutor) {
    MemoryManager memory = SparkEnv.get().memoryManager();
    synchronized (memory) {
      return (memory.maxOnHeapStorageMemory() + memory.onHeapExecutionMemoryUsed())
          / tasksPerExecutor;
    }
  }

  @Override
  public Configuration hadoop() {
    return hadoop;
  }

  @Override
  public Path newDataFile() {
    Path path = task.newPath(codec);
    dataFiles.add(path);
    return path;
  }

  @Override
  public File newScratchFile() {
    return SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2();
  }

  @Override
  public boolean reserve(long bytes) {
    if (bytes > limitBytes - getUsed()) {
      return false;
    }
    long granted = acquireMemory(bytes);
    if (granted < bytes) {
      freeMemory(granted);
    }
    return granted == bytes;
  }

  @Override
  public long spill(long bytes, MemoryConsumer trigger) {
    return 0;
  }

  @Override
  public LongPredicate deletedRows(DataFile file) {
    DeletionVectorDescriptor vector = task.vectors().get(file.path());
    if (vector == null) {
      return row -> false;
    }
    return StoredBitmap.create(vector, new Path(task.root()))
            .load(new HadoopFileSystemDVStore(hadoop))
        ::contains;
  }

  @Override
  public void throwIfCancelled() {
    TaskContext.get().killTaskIfInterrupted();
  }

  void release() {
    freeMemory(getUsed());
  }

  void deleteDataFiles() throws IOException {
    for (Path path : dataFiles) {
      path.getFileSystem(hadoop).delete(path, false);
    }
  }
}
