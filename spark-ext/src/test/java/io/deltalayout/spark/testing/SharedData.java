package io.deltalayout.spark.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** Data from other projects, kept beside the checkout. Tests that need it skip without it. */
public final class SharedData {
  private static final Path ROOT =
      Path.of(System.getProperty("project.root"), "..", "shared").normalize();

  private SharedData() {}

  public static Path flights() {
    return existing("data/nycflights13.parquet");
  }

  /** The names of the Delta tables whose line in the index holds {@code text}. */
  public static List<String> tables(String text) {
    try {
      return Files.readAllLines(existing("tables/INDEX.tsv")).stream()
          .skip(1)
          .filter(line -> line.contains(text))
          .map(line -> line.substring(0, line.indexOf('\t')))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Copies a table into an empty folder, where a test may write to it. */
  public static Path copyOfTable(String name, Path folder) throws IOException {
    FileUtils.copyDirectory(existing("tables/" + name).toFile(), folder.toFile());
    return folder;
  }

  private static Path existing(String name) {
    assumeTrue(Files.isDirectory(ROOT), "Skipped: there is no ../shared beside the checkout");
    return ROOT.resolve(name);
  }
}
