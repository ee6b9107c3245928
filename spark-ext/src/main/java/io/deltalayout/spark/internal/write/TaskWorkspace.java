package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.Workspace;
import io.deltalayout.table.DataFile;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
public final class TaskWorkspace extends MemoryConsumer implements Workspace {
  private final Configuration hadoop;
  private final DataFolder folder;
  private final Map<String, DeletionVectorDescriptor> vectors;
  private final String codec;
  private final long limitBytes;
  private final List<Path> dataFiles = new ArrayList<>();

  /** Work that writes files. */
  public interface Work<T> {
    T in(Workspace workspace) throws IOException;
  }

  /**
   * For the task on this thread.
   *
   * @param vectors by the path of each old file that has one
   */
  public TaskWorkspace(
      DataFolder folder,
      Map<String, DeletionVectorDescriptor> vectors,
      Configuration hadoop,
      String codec,
      long limitBytes) {
    super(TaskContext.get().taskMemoryManager(), MemoryMode.ON_HEAP);
    this.hadoop = hadoop;
    this.folder = folder;
    this.vectors = vectors;
    this.codec = codec;
    this.limitBytes = limitBytes;
  }

  /** Spark would let the first task take everything, and send the next one down the slow path. */
  public static long fairShareBytes(int tasksPerExecutor) {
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
    Path path = folder.newPath(codec);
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
    DeletionVectorDescriptor vector = vectors.get(file.path());
    if (vector == null) {
      return row -> false;
    }
    return StoredBitmap.create(vector, new Path(folder.root()))
            .load(new HadoopFileSystemDVStore(hadoop))
        ::contains;
  }

  @Override
  public void throwIfCancelled() {
    TaskContext.get().killTaskIfInterrupted();
  }

  /** Deletes the files that the work wrote if it fails, and frees its memory either way. */
  public <T> T run(Work<T> work) throws IOException {
    try {
      return work.in(this);
    } catch (IOException | RuntimeException e) {
      for (Path path : dataFiles) {
        path.getFileSystem(hadoop).delete(path, false);
      }
      throw e;
    } finally {
      freeMemory(getUsed());
    }
  }
}
