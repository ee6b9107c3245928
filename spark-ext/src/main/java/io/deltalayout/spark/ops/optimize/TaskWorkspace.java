package io.deltalayout.spark.ops.optimize;

import io.deltalayout.parquet.Workspace;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;

/**
 * A task's share of its executor. Memory is claimed from Spark, which evicts caches to grant it.
 */
final class TaskWorkspace extends MemoryConsumer implements Workspace {
  private final Configuration hadoop;
  private final Supplier<Path> newName;
  private final long limitBytes;
  private final List<Path> dataFiles = new ArrayList<>();

  TaskWorkspace(Configuration hadoop, Supplier<Path> newName, long limitBytes) {
    super(TaskContext.get().taskMemoryManager(), MemoryMode.ON_HEAP);
    this.hadoop = hadoop;
    this.newName = newName;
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
    Path path = newName.get();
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
