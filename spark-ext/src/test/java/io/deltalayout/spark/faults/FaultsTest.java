package io.deltalayout.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.deltalayout.spark.faults.CuedFileSystem.Step;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Fails each step of a statement's writing in turn, up to a commit that lands and reports failure.
 * {@code -Dfaults=all} also fails each read, and each step after the commit.
 */
@Tag("slow")
class FaultsTest {
  private static final boolean ALL = "all".equals(System.getProperty("faults"));
  private static final String COLUMNS = "(id INT, day DATE) USING delta PARTITIONED BY (day)";

  private static final Session DB = Session.layout();

  @TempDir static Path templates;

  @TempDir Path folder;
  private int tables;

  @BeforeAll
  static void createTables() throws IOException {
    String target = Folders.name(templates.resolve("target"));
    String expiring = Folders.name(templates.resolve("expiring"));
    String source = Folders.name(templates.resolve("source"));
    DB.run(
        "CREATE TABLE %s %s".formatted(target, COLUMNS),
        "INSERT INTO %s VALUES (1, DATE '2020-01-01'), (2, DATE '2020-01-01'), (3, NULL)"
            .formatted(target),
        "CREATE TABLE %s %s TBLPROPERTIES ('delta.enableDeletionVectors' = true)"
            .formatted(source, COLUMNS),
        "INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES (10, DATE '2020-01-01'), (20, NULL), (30, NULL)"
            .formatted(source),
        "DELETE FROM %s WHERE id = 30".formatted(source));
    Folders.copy(templates.resolve("target"), templates.resolve("expiring"));
    DB.run(
        "ALTER TABLE %s SET TBLPROPERTIES ('layout.partitionExpiration' = '90 days')"
            .formatted(expiring));
  }

  /** The ids that each leaves, and the statement. */
  static Stream<Arguments> statements() {
    return """
        10 20   | COPY PARTITIONS FROM $s TO $t
        10 3    | INSERT INTO $t REPLACE WHERE day = '2020-01-01' SELECT * FROM $s WHERE day IS NOT NULL
        1 2 3   | OPTIMIZE $t
        1 2 3   | OPTIMIZE $t ZORDER BY (id)
        3       | ALTER TABLE $t EXPIRE PARTITIONS
        1 2 3   | ALTER TABLE $t NOT PARTITIONED
        1 2 3   | ALTER TABLE $t PARTITIONED BY (id)
        1 2 4   | UPDATE $t SET id = 4 WHERE id = 3
        """
        .lines()
        .map(line -> Arguments.of((Object[]) line.split(" +\\| ", 2)));
  }

  @ParameterizedTest
  @MethodSource("statements")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 2 3 4    | INSERT INTO $t VALUES (4, NULL)
          1 10 2 3   | COPY PARTITIONS FROM $s TO $t WHERE day IS NOT NULL OPTIONS (mode = 'append')
          2 3        | DELETE FROM $t WHERE id = 1
          1 2 3 4    | MERGE INTO $t t USING (SELECT 4 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (4)
          """)
  void aCommitThatLandsAndIsReportedAsTakenCountsOnce(String newIds, String statement)
      throws IOException {
    Path table = newTable(template(statement));
    long before = Folders.version(table);
    AtomicInteger reports = new AtomicInteger();
    CuedFileSystem.during(
        (step, path) -> {
          if (step == Step.RENAMED && path.getName().endsWith(".json")) {
            reports.incrementAndGet();
            throw new org.apache.hadoop.fs.FileAlreadyExistsException(path.toString());
          }
        },
        () -> run(statement, table));
    assertThat(reports).hasValue(1);
    assertThat(Folders.version(table)).isEqualTo(before + 1);
    assertThat(ids(table)).isEqualTo(newIds);
  }

  @ParameterizedTest
  @MethodSource("statements")
  void theTableHoldsTheOldRowsOrTheNew(String newIds, String statement) throws IOException {
    Path template = template(statement);
    Path table = newTable(template);
    long before = Folders.version(table);
    boolean landedAndFailed = false;
    for (int step = 0; ALL || !landedAndFailed; step++) {
      Fault fault = new Fault(step);
      Path current = table;
      Throwable failure =
          catchThrowable(() -> CuedFileSystem.during(fault, () -> run(statement, current)));
      boolean committed = Folders.version(table) > before;

      assertThat(ids(table)).as("after %s", fault.struck).isEqualTo(committed ? newIds : "1 2 3");
      assertThat(committed || failure != null).as("%s is reported", fault.struck).isTrue();
      if (fault.struck == null) {
        assertThat(failure).isNull();
        break;
      }
      if (committed && failure != null) {
        landedAndFailed = true;
        run(statement, table);
        Folders.assertVacuumLeavesOnlyLiveFiles(table);
        assertThat(ids(table)).as("a rerun after %s", fault.struck).isEqualTo(newIds);
      }
      // Otherwise the next attempt is the rerun, among the files that this one left.
      table = committed ? newTable(template) : table;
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

  private Path newTable(Path template) throws IOException {
    return Folders.copy(template, folder.resolve("t" + ++tables));
  }

  private static Path template(String statement) {
    return templates.resolve(statement.contains("EXPIRE") ? "expiring" : "target");
  }

  private static void run(String statement, Path table) {
    DB.run(
        statement
            .replace("$s", CuedFileSystem.table(DB.spark(), templates.resolve("source")))
            .replace("$t", CuedFileSystem.table(DB.spark(), table)));
  }

  private static String ids(Path table) {
    return Folders.select("id", table);
  }
}
