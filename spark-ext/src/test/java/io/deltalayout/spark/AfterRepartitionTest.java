package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.tables.DeltaTable;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What was made or written before a change of partitioning is right afterwards, or refused. */
class AfterRepartitionTest {
  private final Session db = Session.layout();

  private void create(String properties) {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) TBLPROPERTIES (%s) AS SELECT id, id %% 2 p, id %% 3 + 10 z FROM range(0, 6, 1, 1)"
            .formatted(properties));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOlderHandleIsRefused(boolean skipsData) {
    create("delta.enableDeletionVectors = " + skipsData);
    db.run("SET spark.databricks.delta.stats.skipping = " + skipsData);
    List<String> rows = db.rows("TABLE t");
    DeltaTable old = DeltaTable.forName(db.spark(), "t");
    db.spark().table("t").createOrReplaceTempView("v");
    db.run("CACHE TABLE t", "ALTER TABLE t PARTITIONED BY (z)");

    List<ThrowingCallable> uses =
        List.of(
            () -> old.toDF().where("id > 0").collect(),
            () -> db.run("TABLE v"),
            () -> old.updateExpr("id > 0", Map.of("id", "id + 100")),
            () -> old.delete("id = 1"),
            () ->
                old.merge(db.sql("SELECT 1 k"), "id = k")
                    .whenMatched()
                    .updateExpr(Map.of("id", "7"))
                    .execute());
    uses.forEach(use -> assertThatThrownBy(use).hasStackTraceContaining("Make it again"));
    assertThat(db.rows("TABLE t")).isEqualTo(rows);
    assertThat(db.rows("SELECT * FROM t VERSION AS OF 0")).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t VALUES (6, 0, 10)",
        "UPDATE t SET id = 6 WHERE id = 0",
        "DELETE FROM t WHERE p = 0"
      })
  void theChangeFeedIsReadOnlyFromTheChangeOnwards(String earlier, @TempDir Path checkpoint) {
    create("delta.enableChangeDataFeed = true");
    db.run(earlier);
    db.assertRefuses("ALTER TABLE t PARTITIONED BY (z)").hasMessageContainingAll("feed", "FORCE");
    db.run("ALTER TABLE t PARTITIONED BY (z) FORCE", "INSERT INTO t VALUES (9, 1, 12)");

    db.assertRefuses("SELECT * FROM table_changes('t', 1)")
        .hasMessageContainingAll("partitioning", "version 2 or later");
    assertThatThrownBy(
            () ->
                db.spark()
                    .readStream()
                    .option("readChangeFeed", true)
                    .option("startingVersion", 1)
                    .table("t")
                    .writeStream()
                    .format("noop")
                    .option("checkpointLocation", checkpoint.toString())
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination())
        .hasStackTraceContaining("SCHEMA_CHANGED");
    assertThat(db.rows("SELECT id, p, z FROM table_changes('t', 2)")).containsExactly("9 | 1 | 12");
  }

  @Test
  void deletedRowsStayDeletedOnceVectorsAreTurnedOff() {
    create("delta.enableDeletionVectors = true");
    db.run(
        "DELETE FROM t WHERE id = 1",
        "ALTER TABLE t SET TBLPROPERTIES (delta.enableDeletionVectors = false)",
        "ALTER TABLE t NOT PARTITIONED");
    assertThat(db.rows("SELECT sum(id), sum(p) FROM t")).containsExactly("14 | 2");
  }

  @Test
  void manifestsListJustTheLiveFiles() throws IOException {
    create("delta.compatibility.symlinkFormatManifest.enabled = true");
    for (String change : List.of("PARTITIONED BY (z)", "NOT PARTITIONED", "PARTITIONED BY (p)")) {
      db.run("ALTER TABLE t " + change);
      List<String> listed = new ArrayList<>();
      try (Stream<Path> files = Files.walk(Path.of(db.location("t"), "_symlink_format_manifest"))) {
        for (Path manifest : files.filter(file -> file.endsWith("manifest")).toList()) {
          listed.addAll(Files.readAllLines(manifest));
        }
      }
      assertThat(listed).as(change).containsExactlyInAnyOrder(db.spark().table("t").inputFiles());
    }
  }

  @Test
  void soIsOneThatWasMadeForAnotherUnit() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (days(ts)) AS SELECT 1 id, TIMESTAMP '2024-03-05 10:00:00' ts");
    DeltaTable old = DeltaTable.forName(db.spark(), "t");
    Dataset<Row> day = db.spark().table("`t$20240305`");
    db.run("ALTER TABLE t PARTITIONED BY (months(ts))");

    assertThatThrownBy(() -> old.toDF().where("ts > '2024-03-04'").collect())
        .hasMessageContaining("Make it again");
    assertThatThrownBy(day::collect).hasMessageContaining("Make it again");
    assertThatThrownBy(() -> old.updateExpr("id = 1", Map.of("id", "2")))
        .hasStackTraceContaining("Make it again");
  }

  @Test
  void aChangeThatDeltaWouldRefuseAtItsCommitIsRefusedFirst() {
    db.run(
        "CREATE TABLE t (id INT, ts TIMESTAMP) USING delta PARTITIONED BY (days(ts)) TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.columnMapping.mode = 'name')");
    db.assertRefuses("ALTER TABLE t NOT PARTITIONED FORCE")
        .hasMessageContaining("set delta.enableChangeDataFeed to false");
  }
}
