package io.deltalayout.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.exceptions.ConcurrentAppendException;
import io.deltalayout.spark.faults.CuedFileSystem.Step;
import io.deltalayout.spark.testing.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lets another write commit between a copy's planning and its commit. */
class ConcurrentCopyTest {
  private static final Session DB = Session.layout();
  private static final Session RIVAL = Session.layout();
  private static String source;

  private String target;

  @BeforeAll
  static void createSource() {
    DB.run(
        "CREATE TABLE s USING delta PARTITIONED BY (p) AS SELECT * FROM VALUES (10, 1), (20, 2), (30, NULL) v(id, p)");
    source = DB.path("s");
  }

  @BeforeEach
  void createEmptyTarget(@TempDir Path folder) {
    target = CuedFileSystem.table(DB.spark(), folder);
    DB.run("CREATE TABLE %s (id INT, p INT) USING delta PARTITIONED BY (p)".formatted(target));
  }

  private String copy(String clauses) {
    return "COPY PARTITIONS FROM %s TO %s %s".formatted(source, target, clauses);
  }

  private static void race(String loser, String winner) {
    AtomicBoolean started = new AtomicBoolean();
    CuedFileSystem.during(
        (step, path) -> {
          if (step == Step.CREATE && started.compareAndSet(false, true)) {
            RIVAL.run(winner);
          }
        },
        () -> DB.run(loser));
  }

  private List<String> ids() {
    return DB.rows("SELECT id FROM " + target);
  }

  @Test
  void copiesToDifferentPartitionsBothCommitAndSoDoAppends() {
    race(copy("WHERE p = 1"), copy("WHERE p = 2 OR p IS NULL"));
    race(copy("WHERE p = 1 OPTIONS (mode = 'append')"), copy("WHERE p = 1"));

    assertThat(ids()).containsExactly("10", "10", "20", "30");
  }

  @Test
  void twoCopiesToOneEmptyPartitionNeverMix() {
    assertThatThrownBy(() -> race(copy(""), copy("WHERE p IS NULL")))
        .isInstanceOf(ConcurrentAppendException.class);

    assertThat(ids()).containsExactly("30");
  }

  @Test
  void deleteMissingConflictsWithARowInAPartitionThatNeitherTableHad() {
    String insert = "INSERT INTO %s VALUES (5, 5)".formatted(target);

    assertThatThrownBy(() -> race(copy("WHERE p > 1 OPTIONS (deleteMissing = true)"), insert))
        .isInstanceOf(ConcurrentAppendException.class);
    assertThat(ids()).containsExactly("5");
  }
}
