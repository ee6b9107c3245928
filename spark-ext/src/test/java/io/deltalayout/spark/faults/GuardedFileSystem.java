package io.deltalayout.spark.faults;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.AccessDeniedException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local disk, where a data file opens only with the key that is its table's folder name. */
public final class GuardedFileSystem extends RawLocalFileSystem {
  static final String KEY = "fs.guarded.key";

  /** Delta commits through Hadoop's other interface. */
  public static final class ForCommits extends DelegateToFileSystem {
    public ForCommits(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(uri, new GuardedFileSystem(), conf, "guarded", false);
    }
  }

  @Override
  public URI getUri() {
    return URI.create("guarded:///");
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    check(path);
    return super.open(path, bufferSize);
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, FsPermission permission) throws IOException {
    check(path);
    return super.createOutputStreamWithMode(path, append, permission);
  }

  private void check(Path path) throws IOException {
    if (path.getName().startsWith("part-")
        && !path.getParent().getName().equals(getConf().get(KEY))) {
      throw new AccessDeniedException(path.toString());
    }
  }
}
