package io.deltalayout.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Tables on the local disk, as stock Delta sees them when nothing fails. */
final class Folders {
  private static final Session STOCK = Session.stock();

  static {
    STOCK.run(
        "SET spark.databricks.delta.retentionDurationCheck.enabled = false",
        // VACUUM would list the folder in 10,000 tasks.
        "SET spark.sql.sources.parallelPartitionDiscovery.parallelism = 1");
  }

  private Folders() {}

  static String name(Path table) {
    return "delta." + SqlText.identifier(table.toString());
  }

  /** Without Hadoop's checksum files, which the cued file system would not keep up to date. */
  static Path copy(Path table, Path to) throws IOException {
    FileUtils.copyDirectory(table.toFile(), to.toFile(), file -> !file.getName().startsWith("."));
    return to;
  }

  static String select(String columns, Path table) {
    return String.join(" ", STOCK.rows("SELECT %s FROM %s".formatted(columns, name(table))));
  }

  static long version(Path table) {
    return STOCK.version(name(table));
  }

  static void assertVacuumLeavesOnlyLiveFiles(Path table) throws IOException {
    STOCK.run("VACUUM %s RETAIN 0 HOURS".formatted(CuedFileSystem.table(STOCK.spark(), table)));
    try (Stream<Path> files = Files.walk(table)) {
      assertThat(
              files.filter(
                  file ->
                      Files.isRegularFile(file) && !file.startsWith(table.resolve("_delta_log"))))
          .containsExactlyInAnyOrderElementsOf(
              Stream.of(STOCK.spark().table(name(table)).inputFiles())
                  .map(URI::create)
                  .map(Path::of)
                  .toList());
    }
  }
}
