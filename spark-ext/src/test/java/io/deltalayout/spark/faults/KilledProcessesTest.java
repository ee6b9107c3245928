package io.deltalayout.spark.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.faults.DoomedDriver.Work;
import io.deltalayout.spark.testing.Jvm;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Task retries, lost executors, speculation and a killed driver, on a cluster on loopback. */
@Tag("slow")
class KilledProcessesTest {
  private static final String TOTALS = "count(*), sum(id)";

  private final Session db = Session.layout();

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void aStatementHappensOnceOrNotAtAll() throws Exception {
    createTables();

    assertThat(runDriverAndKillIt()).as("speculative tasks").isPositive();

    for (Work work : Work.values()) {
      Path abandoned = work.table(folder, DoomedDriver.DRIVER_DIES);
      assertThat(Folders.version(abandoned)).as("%s", abandoned).isZero();
      assertThat(Folders.select(TOTALS, abandoned)).isEqualTo("16 | 120");
      work.run(db.spark(), abandoned);
      for (Path table : tablesOf(work)) {
        assertThat(Folders.version(table)).as("%s", table).isOne();
        assertThat(Folders.select(TOTALS, table)).as("%s", table).isEqualTo(work.result);
        Folders.assertVacuumLeavesOnlyLiveFiles(table);
      }
    }
  }

  private List<Path> tablesOf(Work work) {
    return Stream.concat(Stream.of(Mishap.values()), Stream.of(DoomedDriver.DRIVER_DIES))
        .map(fate -> work.table(folder, fate))
        .toList();
  }

  private void createTables() throws IOException {
    String create =
        "CREATE TABLE %s USING delta PARTITIONED BY (p) AS SELECT id, id %% 4 p, id %% 3 q FROM range(0, %s, 1, 2)";
    Path template = folder.resolve("template");
    db.run(
        create.formatted(Folders.name(template), 16),
        // More files than a driver copies by itself.
        "SET spark.sql.files.maxRecordsPerFile = 1",
        create.formatted(Folders.name(folder.resolve("source")), 300),
        "RESET spark.sql.files.maxRecordsPerFile");
    for (Work work : Work.values()) {
      for (Path table : tablesOf(work)) {
        Folders.copy(template, table);
      }
    }
  }

  /** Returns how many speculative tasks it ran. */
  private int runDriverAndKillIt() throws Exception {
    Path log = folder.resolve("driver.log");
    ProcessBuilder command =
        Jvm.running(DoomedDriver.class, folder)
            .directory(folder.toFile())
            .redirectError(log.toFile());
    // A worker looks for Spark's jars here, and the executors get ours instead.
    Files.createDirectory(folder.resolve("jars"));
    command
        .environment()
        .putAll(Map.of("SPARK_HOME", folder.toString(), "SPARK_SCALA_VERSION", "2"));
    Process driver = command.start();
    try {
      String line = driver.inputReader(UTF_8).readLine();
      assertThat(line).as("see %s", log).startsWith(DoomedDriver.HELD);
      return Integer.parseInt(line.substring(DoomedDriver.HELD.length()));
    } finally {
      List<ProcessHandle> executors = driver.descendants().toList();
      driver.destroyForcibly().waitFor();
      executors.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
