package io.deltalayout.cli;

import io.deltalayout.advisor.Words;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.function.Supplier;

/** Shows on a terminal how far a long read has come. A short read shows nothing. */
final class ProgressBar implements Runnable, AutoCloseable {
  private static final int FILES_A_STEP = 20_000;
  private static final int WIDTH = 40;

  private final PrintWriter terminal;
  private final Supplier<Optional<Long>> expectedFiles;
  private long expected;
  private long files;

  /** Asks for {@code expectedFiles} once, and only if the read turns out to be long. */
  ProgressBar(PrintWriter terminal, Supplier<Optional<Long>> expectedFiles) {
    this.terminal = terminal;
    this.expectedFiles = expectedFiles;
  }

  /** Counts one file. */
  @Override
  public void run() {
    if (++files % FILES_A_STEP != 0) {
      return;
    }
    if (files == FILES_A_STEP) {
      expected = expectedFiles.get().orElse(0L);
    }
    // Past what was expected, or with nothing to expect, the bar starts over.
    int done = (int) (files <= expected ? WIDTH * files / expected : files / FILES_A_STEP % WIDTH);
    terminal.print(
        "\r[%s%s] %s"
            .formatted("#".repeat(done), " ".repeat(WIDTH - done), Words.count(files, "file")));
    terminal.flush();
  }

  @Override
  public void close() {
    if (files >= FILES_A_STEP) {
      terminal.print("\r" + " ".repeat(2 * WIDTH) + "\r");
      terminal.flush();
    }
  }
}
