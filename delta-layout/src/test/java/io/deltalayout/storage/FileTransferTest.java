package io.deltalayout.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTransferTest {
  @TempDir java.nio.file.Path folder;

  private final Configuration hadoop = new Configuration();

  private Path source(String permissions) throws IOException {
    java.nio.file.Path file = Files.write(folder.resolve(permissions), new byte[100]);
    return new Path(
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions)).toUri());
  }

  @Test
  void linksOnlyAFileThatTheTargetsReadersCanRead() throws IOException {
    FileTransfer transfer = new FileTransfer(hadoop, hadoop, true);
    Path table = new Path(new Path(folder.toUri()), "table");
    assertThat(transfer.copy(source("rw-r--r--"), 100, new Path(table, "a")))
        .isEqualTo(WriteMethod.LINK);
    assertThat(transfer.copy(source("rw-------"), 100, new Path(table, "b")))
        .isEqualTo(WriteMethod.BYTE_COPY);
    assertThat(Files.getPosixFilePermissions(folder.resolve("table/b")))
        .isEqualTo(PosixFilePermissions.fromString("rw-r--r--"));
  }

  /** Counts the files that are open for writing at once. */
  public static final class SlowStore extends RawLocalFileSystem {
    static final AtomicInteger OPEN = new AtomicInteger();
    static final AtomicInteger MOST = new AtomicInteger();

    @Override
    public URI getUri() {
      return URI.create("slow:///");
    }

    @Override
    protected OutputStream createOutputStreamWithMode(
        Path path, boolean append, FsPermission permission) {
      MOST.accumulateAndGet(OPEN.incrementAndGet(), Math::max);
      return new ByteArrayOutputStream() {
        @Override
        public void close() {
          LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
          OPEN.decrementAndGet();
        }
      };
    }
  }

  @Test
  void openUploadsFitAnEighthOfTheHeap() throws IOException {
    hadoop.set("fs.slow.impl", SlowStore.class.getName());
    FileTransfer transfer = new FileTransfer(hadoop, hadoop, false);
    Path source = source("rw-r--r--");
    long allowed = Math.max(2, Runtime.getRuntime().maxMemory() / 8 / (64 << 20));
    // As two tasks of one executor would.
    int groups = (int) allowed / 16 + 2;
    List<Integer> many = IntStream.range(0, 16).boxed().toList();
    Parallel.map(
        IntStream.range(0, groups).boxed().toList(),
        group ->
            Parallel.map(
                many,
                i ->
                    transfer.copy(
                        source, 100, new Path("slow:" + folder + "/" + group + "-" + i))));
    assertThat((long) SlowStore.MOST.get()).isBetween(2L, allowed);
  }

  @Test
  void anS3AThatOnlyALaterClassLoaderHasGetsBytes() throws Exception {
    URL[] jars = {
      Class.forName("org.apache.hadoop.fs.s3a.Constants")
          .getProtectionDomain()
          .getCodeSource()
          .getLocation()
    };
    try (URLClassLoader later =
        new URLClassLoader(jars, getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return name.endsWith(".S3AFileSystem") && findLoadedClass(name) == null
                ? findClass(name)
                : super.loadClass(name, resolve);
          }
        }) {
      String name = "org.apache.hadoop.fs.s3a.S3AFileSystem";
      assertThat(
              FileTransfer.copiesOnServer(Class.forName(name, false, getClass().getClassLoader())))
          .isTrue();
      assertThat(FileTransfer.copiesOnServer(Class.forName(name, false, later))).isFalse();
    }
  }
}
