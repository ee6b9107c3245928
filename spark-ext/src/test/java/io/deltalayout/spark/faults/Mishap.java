package io.deltalayout.spark.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * What befalls the next task that is halfway through a data file, in whichever executor it runs.
 */
enum Mishap {
  TASK_FAILS,
  EXECUTOR_DIES,
  TASK_STALLS;

  /** The system property that names the folder through which a driver reaches its executors. */
  static final String FOLDER = "mishaps";

  private static final Duration STALL = Duration.ofSeconds(15);

  Path marker(Path folder) {
    return folder.resolve(name());
  }

  static void strike(CuedFileSystem.Step step, org.apache.hadoop.fs.Path file) throws IOException {
    String folder = System.getProperty(FOLDER);
    if (folder == null
        || step != CuedFileSystem.Step.WRITE
        || !file.getName().startsWith("part-")) {
      return;
    }
    for (Mishap mishap : values()) {
      if (Files.deleteIfExists(mishap.marker(Path.of(folder)))) {
        switch (mishap) {
          case TASK_FAILS -> throw new IOException("No space left on device");
          case EXECUTOR_DIES -> Runtime.getRuntime().halt(1);
          case TASK_STALLS -> LockSupport.parkNanos(STALL.toNanos());
        }
      }
    }
  }
}
