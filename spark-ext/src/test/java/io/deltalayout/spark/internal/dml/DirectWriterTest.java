package io.deltalayout.spark.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import org.apache.spark.sql.delta.schema.InvariantViolationException;
import org.junit.jupiter.api.Test;

/** What Delta's writer would have seen to, where ours writes in its place. */
class DirectWriterTest {
  private final Session db = Session.layout();

  @Test
  void aRowThatBreaksARuleFailsTheStatement() {
    db.run(
        "CREATE TABLE t (id BIGINT NOT NULL, code VARCHAR(2), s STRUCT<x: INT NOT NULL>) USING delta",
        "ALTER TABLE t ADD CONSTRAINT small CHECK (nvl(id, 0) < 10)",
        "INSERT INTO t VALUES (1, 'a', struct(1))");

    db.assertRefuses("UPDATE t SET id = 10")
        .isInstanceOf(InvariantViolationException.class)
        .hasMessageContaining("small");
    db.assertRefuses("UPDATE t SET id = nullif(id, 1)").hasStackTraceContaining("NOT_NULL");
    db.assertRefuses("UPDATE t SET s.x = nullif(s.x, 1)").hasStackTraceContaining("NOT_NULL");
    db.assertRefuses(
            "MERGE INTO t USING (SELECT 1 id) n ON t.id = n.id WHEN MATCHED THEN UPDATE SET code = 'abc'")
        .hasStackTraceContaining("EXCEED");
    assertThat(db.version("t")).isEqualTo(2);
  }

  @Test
  void aShallowCloneWritesIntoItsOwnFolder() {
    db.run(
        "CREATE TABLE source USING delta PARTITIONED BY (p) AS SELECT id, id % 2 p FROM range(4)",
        "CREATE TABLE t SHALLOW CLONE source", "UPDATE t SET id = -id");

    assertThat(db.spark().table("t").inputFiles())
        .allMatch(file -> file.contains(db.location("t") + "/"));
    assertThat(db.rows("SELECT * FROM t")).containsExactly("-1 | 1", "-2 | 0", "-3 | 1", "0 | 0");
  }

  @Test
  void aRewrittenFileStillMergesWithItsNeighboursWithoutDeltasWriter() {
    db.run(
        "CREATE TABLE t USING delta AS SELECT id, timestamp_seconds(id) ts, array(id) a FROM range(0, 90, 1, 3)",
        "UPDATE t SET a = array(1) WHERE id = 40",
        "OPTIMIZE t");

    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
    assertThat(db.rows("SELECT count(*), sum(a[0]), max(bigint(ts)) FROM t"))
        .containsExactly("90 | 3966 | 89");
  }

  @Test
  void filesThatShareATaskStayApartAndLoseOnlyTheRowsThatMove() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) TBLPROPERTIES (layout.timeColumn = 'ts') AS SELECT id, timestamp_seconds(id) ts, id DIV 50 p, array_join(transform(sequence(1, 9), i -> sha2(string(id * 9 + i), 256)), '') pad FROM range(0, 200, 1, 20)",
        "UPDATE t SET p = IF(id = 5, 9, p), ts = IF(id = 195, timestamp_seconds(0), ts)");

    assertThat(db.rows("SELECT p, min(id), count(*) FROM t GROUP BY p, _metadata.file_path"))
        .hasSize(22)
        .contains("9 | 5 | 1", "3 | 195 | 1", "0 | 0 | 9", "3 | 190 | 9")
        .filteredOn(file -> file.endsWith("0 | 10"))
        .hasSize(18);
  }

  @Test
  void aLimitOnRowsPerFileIsKept() {
    db.run(
        "CREATE TABLE t USING delta AS SELECT * FROM range(0, 40, 1, 2)",
        "SET spark.sql.files.maxRecordsPerFile = 10",
        "UPDATE t SET id = id + 100");

    assertThat(db.rows("SELECT min(id), max(id) FROM t GROUP BY _metadata.file_path"))
        .containsExactly("100 | 109", "110 | 119", "120 | 129", "130 | 139");
  }
}
