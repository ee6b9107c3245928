package io.deltalayout.storage;

import io.deltalayout.table.ByteSize;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/**
 * Makes an independent copy of a file in the cheapest way that its storage allows.
 *
 * @param from the settings and credentials of the source
 * @param to those of the target
 * @param mayLink whether two local files may share their bytes
 */
public record FileTransfer(Configuration from, Configuration to, boolean mayLink) {
  private static final int BUFFER_BYTES = 1 << 20;

  /** What an open upload may hold in memory. Google's connector takes this much. */
  private static final long UPLOAD_BYTES = 64 * ByteSize.MB;

  /** Keeps all the uploads of this process within an eighth of its heap. */
  private static final Semaphore UPLOADS =
      new Semaphore((int) Math.max(2, Runtime.getRuntime().maxMemory() / 8 / UPLOAD_BYTES));

  /** What {@link #copy} will do with a file for an existing folder, unless the storage refuses. */
  public WriteMethod expectedMethod(Path source, Path targetFolder) throws IOException {
    if (linksBetween(source, targetFolder) && HardLinks.sameVolume(source, targetFolder)) {
      return WriteMethod.LINK;
    }
    return isOnS3(source.getFileSystem(from)) && isOnS3(targetFolder.getFileSystem(to))
        ? WriteMethod.SERVER_COPY
        : WriteMethod.BYTE_COPY;
  }

  /**
   * Copies a file to a new name, creating its folder. The copy's modification time is now, so that
   * VACUUM spares it until it is committed.
   *
   * @param bytes its length according to the log
   * @throws FileNotFoundException if the source is gone
   */
  public WriteMethod copy(Path source, long bytes, Path target) throws IOException {
    FileSystem sourceFiles = source.getFileSystem(from);
    FileSystem targetFiles = WritingFileSystem.of(target, to);
    if (isOnS3(sourceFiles)
        && isOnS3(targetFiles)
        && S3Copy.tryCopy(sourceFiles, source, bytes, targetFiles, target)) {
      return WriteMethod.SERVER_COPY;
    }
    long found = sourceFiles.getFileStatus(source).getLen();
    if (found < bytes) {
      throw Unreadable.dataFile(
          source, new EOFException("it ends after %s of its %s bytes".formatted(found, bytes)));
    }
    if (linksBetween(source, target.getParent())
        && HardLinks.tryLink(source, target, targetFiles)) {
      return WriteMethod.LINK;
    }

    UPLOADS.acquireUninterruptibly();
    // Overwrites, since a server-side copy may have landed and reported failure.
    try (InputStream in = sourceFiles.open(source);
        OutputStream out = targetFiles.create(target, true)) {
      IOUtils.copyBytes(in, out, BUFFER_BYTES);
    } finally {
      UPLOADS.release();
    }
    return WriteMethod.BYTE_COPY;
  }

  private static boolean isOnS3(FileSystem files) {
    return copiesOnServer(files.getClass());
  }

  /**
   * S3A has had the calls that {@link S3Copy} makes since Hadoop 3.4.1, when it gained a store. Our
   * classes cannot make them on an S3A that only a later class loader has.
   */
  static boolean copiesOnServer(Class<?> type) {
    try {
      return type.getName().equals("org.apache.hadoop.fs.s3a.S3AFileSystem")
          && type.getResource("S3AStore.class") != null
          && Class.forName(type.getName(), false, FileTransfer.class.getClassLoader()) == type;
    } catch (ClassNotFoundException outOfReach) {
      return false;
    }
  }

  private boolean linksBetween(Path source, Path folder) throws IOException {
    return mayLink
        && HardLinks.isLocal(source)
        && HardLinks.isLocal(folder)
        && HardLinks.hasPermissionsOfANewFile(source, folder, to);
  }
}
