package io.deltalayout.spark.faults;

import io.deltalayout.table.SqlText;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.sql.SparkSession;

/** The local disk under the scheme {@code cued}. It tells a cue of each step, which may fail it. */
public final class CuedFileSystem extends RawLocalFileSystem {
  private static final URI ROOT = URI.create("cued:///");
  private static volatile Cue cue = Mishap::strike;

  /** A change takes two steps, so that it can also fail after it has happened. */
  enum Step {
    OPEN,
    LIST,
    STATUS,
    CREATE,
    WRITE,
    CLOSED,
    RENAME,
    RENAMED,
    DELETE;

    boolean onlyReads() {
      return compareTo(STATUS) <= 0;
    }
  }

  interface Cue {
    void at(Step step, Path path) throws IOException;
  }

  /** A local folder as a table's name on this file system. */
  static String table(SparkSession spark, java.nio.file.Path folder) {
    Configuration hadoop = spark.sparkContext().hadoopConfiguration();
    hadoop.set("fs.cued.impl", CuedFileSystem.class.getName());
    hadoop.set("fs.AbstractFileSystem.cued.impl", ForCommits.class.getName());
    return "delta." + SqlText.identifier("cued:" + folder);
  }

  static void during(Cue given, Runnable work) {
    cue = given;
    try {
      work.run();
    } finally {
      cue = Mishap::strike;
    }
  }

  /** Delta commits through Hadoop's other interface, whose rename refuses to overwrite. */
  public static final class ForCommits extends DelegateToFileSystem {
    public ForCommits(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(uri, new CuedFileSystem(), conf, ROOT.getScheme(), false);
    }
  }

  @Override
  public URI getUri() {
    return ROOT;
  }

  @Override
  public String getScheme() {
    return ROOT.getScheme();
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    cue.at(Step.OPEN, path);
    return super.open(path, bufferSize);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    cue.at(Step.LIST, path);
    return super.listStatus(path);
  }

  /** Without owner and permissions, for which Hadoop would start a process. */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    cue.at(Step.STATUS, path);
    FileStatus found = super.getFileStatus(path);
    return new FileStatus(
        found.getLen(),
        found.isDirectory(),
        1,
        found.getBlockSize(),
        found.getModificationTime(),
        found.getPath());
  }

  @Override
  public FileStatus getFileLinkStatus(Path path) throws IOException {
    return getFileStatus(path);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, FsPermission permission) throws IOException {
    cue.at(Step.CREATE, path);
    return new FilterOutputStream(super.createOutputStreamWithMode(path, append, permission)) {
      private boolean begun;
      private boolean closed;

      /** The first write stops halfway, as on a full disk. */
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        int half = length / 2;
        out.write(bytes, offset, half);
        if (!begun) {
          begun = true;
          cue.at(Step.WRITE, path);
        }
        out.write(bytes, offset + half, length - half);
      }

      @Override
      public void close() throws IOException {
        out.close();
        if (!closed) {
          closed = true;
          cue.at(Step.CLOSED, path);
        }
      }
    };
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    cue.at(Step.RENAME, to);
    boolean renamed = super.rename(from, to);
    cue.at(Step.RENAMED, to);
    return renamed;
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    cue.at(Step.DELETE, path);
    return super.delete(path, recursive);
  }
}
