package io.deltalayout.storage;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Shell;

/**
 * Spark ships without Hadoop's native library, so Hadoop starts a {@code chmod} process for each
 * local file, checksum and folder that it creates. For a small file that is most of the work.
 */
public final class WritingFileSystem {
  private WritingFileSystem() {}

  /** The path's own, or for a local disk one that sets the same modes by system call. */
  public static FileSystem of(Path path, Configuration hadoop) throws IOException {
    FileSystem own = path.getFileSystem(hadoop);
    if (Shell.WINDOWS
        || !(own instanceof LocalFileSystem local)
        || local.getRaw().getClass() != RawLocalFileSystem.class) {
      return own;
    }
    FileSystem direct = new LocalFileSystem(new Disk());
    direct.setConf(own.getConf());
    direct.initialize(own.getUri(), own.getConf());
    return direct;
  }

  private static final class Disk extends RawLocalFileSystem {
    private static final String MODE = "unix:mode";

    /** By this bit a shared folder hands its group down. {@code chmod} keeps it too. */
    private static final int SET_GROUP_ID = 1 << 10;

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      java.nio.file.Path file = pathToFile(path).toPath();
      int inherited = (Integer) Files.getAttribute(file, MODE) & SET_GROUP_ID;
      Files.setAttribute(file, MODE, permission.toShort() | inherited);
    }
  }
}
