package io.deltalayout.storage;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delta never changes a data file, so a second name for its bytes is as good as a copy. */
final class HardLinks {
  private static final Logger LOG = LoggerFactory.getLogger(HardLinks.class);

  private static final int PERMISSION_BITS = (1 << 9) - 1;

  private HardLinks() {}

  static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  static boolean sameVolume(Path source, Path targetFolder) throws IOException {
    return volume(source).equals(volume(targetFolder));
  }

  /** A link has its file's permissions and group, which decide who can read the target. */
  static boolean hasPermissionsOfANewFile(Path source, Path targetFolder, Configuration target)
      throws IOException {
    java.nio.file.Path folder = local(targetFolder);
    if (!Files.exists(local(source))
        || !folder.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return true;
    }
    while (!Files.exists(folder)) {
      folder = Objects.requireNonNull(folder.getParent());
    }
    int mode = FsPermission.getFileDefault().applyUMask(FsPermission.getUMask(target)).toShort();
    return ((Integer) Files.getAttribute(local(source), "unix:mode") & PERMISSION_BITS) == mode
        && Files.getAttribute(local(source), "unix:gid")
            .equals(Files.getAttribute(folder, "unix:gid"));
  }

  /** A file that is gone is reported by whoever opens it. */
  private static FileStore volume(Path path) throws IOException {
    return Files.exists(local(path)) ? Files.getFileStore(local(path)) : volume(path.getParent());
  }

  /** False if the system refuses, as it does across volumes and for another user's file. */
  static boolean tryLink(Path source, Path target, FileSystem files) throws IOException {
    if (!Files.isDirectory(local(target.getParent()))) {
      files.mkdirs(target.getParent());
    }
    try {
      // Both names share one time. Setting it first leaves VACUUM no moment to find the link old.
      Files.setLastModifiedTime(local(source), FileTime.from(Instant.now()));
      Files.createLink(local(target), local(source).toRealPath());
    } catch (FileSystemException | UnsupportedOperationException refused) {
      LOG.debug("Cannot link {} to {}", target, source, refused);
      return false;
    }
    if (files instanceof ChecksumFileSystem checked
        && Files.exists(local(checked.getChecksumFile(source)))) {
      Files.createLink(
          local(checked.getChecksumFile(target)), local(checked.getChecksumFile(source)));
    }
    return true;
  }

  private static java.nio.file.Path local(Path path) {
    return new File(path.toUri().getPath()).toPath();
  }
}
