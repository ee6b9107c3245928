package io.deltalayout.parquet;

import io.deltalayout.storage.Unreadable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** A Parquet file to read from, of a length that the log has already told. */
final class SourceFile implements InputFile {
  private final Path path;
  private final long length;
  private final FileSystem fileSystem;
  private byte @Nullable [] contents;

  SourceFile(Path path, long length, Configuration hadoop) throws IOException {
    this.path = path;
    this.length = length;
    this.fileSystem = path.getFileSystem(hadoop);
  }

  boolean isLoaded() {
    return contents != null;
  }

  Path path() {
    return path;
  }

  /** Reads the file once, to spare the storage a request for each column. */
  void load() {
    byte[] bytes = new byte[Math.toIntExact(length)];
    try (FSDataInputStream in = fileSystem.open(path)) {
      in.readFully(bytes);
    } catch (IOException e) {
      throw Unreadable.dataFile(path, e);
    }
    contents = bytes;
  }

  @Override
  public long getLength() {
    return length;
  }

  @Override
  public SeekableInputStream newStream() throws IOException {
    if (contents == null) {
      return HadoopStreams.wrap(fileSystem.open(path));
    }
    ByteArrayInputStream bytes = new ByteArrayInputStream(contents);
    return new DelegatingSeekableInputStream(bytes) {
      @Override
      public long getPos() {
        return length - bytes.available();
      }

      @Override
      public void seek(long position) throws IOException {
        bytes.reset();
        bytes.skipNBytes(position);
      }
    };
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
