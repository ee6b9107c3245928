package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.parquet.Workspace;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.table.DataFile;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.delta.deletionvectors.StoredBitmap;
import org.apache.spark.sql.delta.storage.dv.HadoopFileSystemDVStore;
import org.jspecify.annotations.Nullable;

/** A task's share of its executor. Spark evicts caches to grant the memory that it claims. */
final class TaskWorkspace extends MemoryConsumer implements Workspace {
  /**
   * What all the tasks of a job share.
   *
   * @param knownCores of an executor; 0 if it uses all that its machine has
   */
  record Terms(DataFolders folders, FileRecipe recipe, long limitBytes, int knownCores)
      implements Serializable {}

  interface Writing {
    List<WrittenFile> in(Workspace workspace) throws IOException;
  }

  private final Terms terms;
  private final Configuration hadoop;
  private final Map<String, DeletionVectorDescriptor> vectors;
  private final long limitBytes;
  private final List<Path> dataFiles = new ArrayList<>();

  private TaskWorkspace(
      Terms terms, Map<String, DeletionVectorDescriptor> vectors, Configuration hadoop) {
    super(TaskContext.get().taskMemoryManager(), MemoryMode.ON_HEAP);
    this.terms = terms;
    this.hadoop = hadoop;
    this.vectors = vectors;
    this.limitBytes = Math.min(terms.limitBytes, fairShareBytes(terms.knownCores));
  }

  /**
   * Does some writing in the task on this thread. If it fails, its files are deleted. No other code
   * deletes a data file, and none of these has left the task, so no commit can name it.
   *
   * @param vectors by the path of each old file that has one
   */
  static List<WrittenFile> run(
      Terms terms,
      Map<String, DeletionVectorDescriptor> vectors,
      Configuration hadoop,
      Writing writing)
      throws IOException {
    TaskWorkspace workspace = new TaskWorkspace(terms, vectors, hadoop);
    try {
      return writing.in(workspace);
    } catch (IOException | RuntimeException e) {
      for (Path path : workspace.dataFiles) {
        path.getFileSystem(hadoop).delete(path, false);
      }
      throw e;
    } finally {
      TaskMetrics metrics = TaskContext.get().taskMetrics();
      metrics.setPeakExecutionMemory(Math.max(metrics.peakExecutionMemory(), workspace.getUsed()));
      workspace.freeMemory(workspace.getUsed());
    }
  }

  /** Spark would let the first task take everything, and send the next one down the slow path. */
  private static long fairShareBytes(int knownCores) {
    int cores = knownCores > 0 ? knownCores : Runtime.getRuntime().availableProcessors();
    MemoryManager memory = SparkEnv.get().memoryManager();
    synchronized (memory) {
      return (memory.maxOnHeapStorageMemory() + memory.onHeapExecutionMemoryUsed())
          / Math.max(1, cores / TaskContext.get().cpus());
    }
  }

  @Override
  public Configuration hadoop() {
    return hadoop;
  }

  @Override
  public Path root() {
    return new Path(terms.folders.root());
  }

  @Override
  public String newDataFile(List<@Nullable String> partitionValues) {
    String codec = terms.recipe.codec().toLowerCase(Locale.ROOT).replace("_", "");
    String path =
        terms.folders.newFile(partitionValues, codec.equals("uncompressed") ? "" : "." + codec);
    dataFiles.add(DataFile.locate(root(), path));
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
    return vector == null
        ? row -> false
        : StoredBitmap.create(vector, root()).load(new HadoopFileSystemDVStore(hadoop))::contains;
  }

  @Override
  public void throwIfCancelled() {
    TaskContext.get().killTaskIfInterrupted();
  }
}
