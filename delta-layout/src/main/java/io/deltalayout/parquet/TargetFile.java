package io.deltalayout.parquet;

import io.deltalayout.storage.WriteMethod;
import io.deltalayout.storage.WritingFileSystem;
import io.deltalayout.table.DataFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file to write. Parquet's own for Hadoop buffers 4 KB, a system call for each. */
record TargetFile(Path path, FileSystem fileSystem) implements OutputFile {
  private static final int BUFFER_BYTES = 64 << 10;

  interface Contents {
    void writeTo(ParquetFileWriter writer) throws IOException;
  }

  static WrittenFile write(
      Workspace workspace,
      List<@Nullable String> partition,
      MessageType schema,
      FileRecipe recipe,
      String stats,
      WriteMethod method,
      Contents contents)
      throws IOException {
    String name = workspace.newDataFile(partition);
    Path path = DataFile.locate(workspace.root(), name);
    TargetFile file = new TargetFile(path, WritingFileSystem.of(path, workspace.hadoop()));
    ParquetProperties defaults = ParquetProperties.builder().build();
    try (ParquetFileWriter writer =
        new ParquetFileWriter(file, schema, ParquetFileWriter.Mode.CREATE, 0, 0, null, defaults)) {
      writer.start();
      contents.writeTo(writer);
      writer.end(recipe.footer());
    }
    FileStatus status = file.fileSystem.getFileStatus(path);
    return new WrittenFile(
        name, partition, status.getLen(), status.getModificationTime(), stats, Map.of(), method);
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) throws IOException {
    return HadoopStreams.wrap(fileSystem.create(path, false, BUFFER_BYTES));
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) throws IOException {
    return HadoopStreams.wrap(fileSystem.create(path, true, BUFFER_BYTES));
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
