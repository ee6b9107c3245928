package io.deltalayout.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.deltalayout.spark.faults.CuedFileSystem.Step;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Fails each step of a statement's writing in turn, up to a commit that lands and reports failure.
 * {@code -Dfaults=all} also fails each read, and each step after the commit.
 */
@Tag("slow")
class FaultsTest {
  private static final boolean ALL = "all".equals(System.getProperty("faults"));
  private static final String COLUMNS = "(id INT, day DATE) USING delta PARTITIONED BY (day)";

  private static final Session DB = Session.layout();
  private static final Session STOCK = Session.stock();
  @TempDir static Path templates;

  @TempDir Path folder;
  private int tables;

  @BeforeAll
  static void createTables() {
    String target = local(templates.resolve("target"));
    String source = local(templates.resolve("source"));
    DB.run(
        "SET spark.databricks.delta.retentionDurationCheck.enabled = false",
        // VACUUM would list the folder in 10,000 tasks.
        "SET spark.sql.sources.parallelPartitionDiscovery.parallelism = 1",
        "CREATE TABLE %s %s TBLPROPERTIES ('layout.partitionExpiration' = '90 days')"
            .formatted(target, COLUMNS),
        "INSERT INTO %s VALUES (1, DATE '2020-01-01'), (2, DATE '2020-01-01'), (3, NULL)"
            .formatted(target),
        "CREATE TABLE %s %s TBLPROPERTIES ('delta.enableDeletionVectors' = true)"
            .formatted(source, COLUMNS),
        "INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES (10, DATE '2020-01-01'), (20, NULL), (30, NULL)"
            .formatted(source),
        "DELETE FROM %s WHERE id = 30".formatted(source));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          10 20   | COPY PARTITIONS FROM $s TO $t
          10 3    | INSERT INTO $t REPLACE WHERE day = '2020-01-01' SELECT * FROM $s WHERE day IS NOT NULL
          1 2 3   | OPTIMIZE $t
          1 2 3   | OPTIMIZE $t ZORDER BY (id)
          3       | ALTER TABLE $t EXPIRE PARTITIONS
          """)
  void theTableHoldsTheOldRowsOrTheNew(String newIds, String statement) throws IOException {
    String sql =
        statement.replace("$s", CuedFileSystem.table(DB.spark(), templates.resolve("source")));
    Path table = newTable();
    long before = version(table);
    boolean landedAndFailed = false;
    for (int step = 0; ALL || !landedAndFailed; step++) {
      Fault fault = new Fault(step);
      Path current = table;
      Throwable failure =
          catchThrowable(() -> CuedFileSystem.during(fault, () -> run(sql, current)));
      boolean committed = version(table) > before;

      assertThat(ids(table)).as("after %s", fault.struck).isEqualTo(committed ? newIds : "1 2 3");
      assertThat(committed || failure != null).as("%s is reported", fault.struck).isTrue();
      if (fault.struck == null) {
        assertThat(failure).isNull();
        break;
      }
      if (committed && failure != null) {
        landedAndFailed = true;
        run(sql, table);
        assertVacuumLeavesOnlyLiveFiles(table);
        assertThat(ids(table)).as("a rerun after %s", fault.struck).isEqualTo(newIds);
      }
      // Otherwise the next attempt is the rerun, among the files that this one left.
      table = committed ? newTable() : table;
    }
    assertThat(landedAndFailed).isTrue();
  }

  private static final class Fault implements CuedFileSystem.Cue {
    private final AtomicInteger stepsLeft;
    private volatile String struck;

    Fault(int stepsBefore) {
      stepsLeft = new AtomicInteger(stepsBefore);
    }

    @Override
    public void at(Step step, org.apache.hadoop.fs.Path path) throws IOException {
      if ((ALL || !step.onlyReads()) && stepsLeft.getAndDecrement() == 0) {
        struck = "a fault at " + step + " " + path;
        throw new IOException(struck);
      }
    }
  }

  private Path newTable() throws IOException {
    Path table = folder.resolve("t" + ++tables);
    FileUtils.copyDirectory(
        templates.resolve("target").toFile(),
        table.toFile(),
        file -> !file.getName().startsWith("."));
    return table;
  }

  private static void run(String statement, Path table) {
    DB.run(statement.replace("$t", CuedFileSystem.table(DB.spark(), table)));
  }

  private static void assertVacuumLeavesOnlyLiveFiles(Path table) throws IOException {
    run("VACUUM $t RETAIN 0 HOURS", table);
    try (Stream<Path> files = Files.walk(table)) {
      assertThat(
              files.filter(
                  file ->
                      Files.isRegularFile(file) && !file.startsWith(table.resolve("_delta_log"))))
          .containsExactlyInAnyOrderElementsOf(
              Stream.of(STOCK.spark().table(local(table)).inputFiles())
                  .map(URI::create)
                  .map(Path::of)
                  .toList());
    }
  }

  private static String ids(Path table) {
    return String.join(" ", STOCK.rows("SELECT id FROM " + local(table)));
  }

  private static long version(Path table) {
    return STOCK.version(local(table));
  }

  private static String local(Path table) {
    return "delta." + SqlText.identifier(table.toString());
  }
}
