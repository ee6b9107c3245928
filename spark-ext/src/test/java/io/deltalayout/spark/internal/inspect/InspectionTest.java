package io.deltalayout.spark.internal.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectionTest {
  private final Session db = Session.layout();

  @Test
  void storageSetsFollowFilesFromPendingToVacuumed() throws IOException {
    db.run(
        "CREATE TABLE t (id INT, p STRING) USING delta PARTITIONED BY (p)"
            + " TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true)",
        "INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'a %'), (2, 'a %'), (3, NULL)",
        "DELETE FROM t WHERE id = 1",
        "INSERT INTO t REPLACE WHERE p IS NULL VALUES (4, NULL)");
    Files.writeString(Path.of(db.location("t"), "p=a %25", "stray.parquet"), "12345");
    String sets =
        "SELECT version, operation, partition_id, state, total_files, garbage_since IS NULL"
            + " FROM layout_storage_sets('t')";

    assertThat(db.rows(sets))
        .containsExactlyInAnyOrder(
            "1 | WRITE | p=a % | COMMITTED | 1 | true",
            "1 | WRITE | p=__NULL__ | GARBAGE | 1 | false",
            "3 | WRITE | p=__NULL__ | COMMITTED | 1 | true",
            "NULL | NULL | p=a % | PENDING | 1 | true");

    db.run(
        "SET spark.databricks.delta.retentionDurationCheck.enabled = false",
        "SET spark.sql.sources.parallelPartitionDiscovery.parallelism = 2",
        "VACUUM t RETAIN 0 HOURS");
    assertThat(db.rows("SELECT state, sum(total_bytes) FROM layout_storage_sets('t') GROUP BY 1"))
        .containsExactly("COMMITTED | " + db.table("t").snapshot().sizeInBytes());
  }

  @Test
  void dryRunCountsWhatSkippingLeavesAndRunsNothing() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT id, id DIV 20 p FROM range(0, 40, 1, 4)",
        "CREATE TABLE u USING delta AS SELECT 1 k");
    String bytes = db.rows("SELECT DISTINCT _metadata.file_size FROM t WHERE id < 5").get(0);

    assertThat(
            Session.rows(
                db.sql("dry run SELECT raise_error('ran') FROM t WHERE id < 5").drop("table_name")))
        .containsExactly("1 | " + bytes + " | 1 | 4 | " + db.table("t").snapshot().sizeInBytes());
    assertThat(
            Session.rows(
                db.sql(
                        "DRY RUN WITH n AS (SELECT * FROM t WHERE p = 1) SELECT * FROM n"
                            + " WHERE id > (SELECT sum(k) FROM u WHERE k > 5)")
                    .selectExpr("right(table_name, 2)", "scan_files", "scan_partitions")))
        .containsExactly(".t | 2 | 1", ".u | 0 | 0");

    db.assertRefuses("DRY RUN WITH n AS (SELECT 2) INSERT INTO u SELECT * FROM n")
        .hasMessageContaining("cannot plan a write");
    db.assertRefuses("DRY RUN EXECUTE IMMEDIATE 'DELETE FROM u'")
        .hasMessageContaining("takes a query");
    assertThat(db.version("u")).isZero();
  }

  @Test
  void storageSetsAndAdviceReadACommitWithBlankLines(@TempDir Path folder) throws IOException {
    Session session = Session.layout();
    session.run("CREATE TABLE t USING delta AS SELECT 1 id");
    String commit = "_delta_log/00000000000000000000.json";
    Files.createDirectories(folder.resolve("_delta_log"));
    Files.writeString(
        folder.resolve(commit), Files.readString(Path.of(session.location("t"), commit)) + "\n\n");
    String name = SqlText.string("delta.`" + folder + "`");
    assertThat(
            session.rows("SELECT state, total_files FROM layout_storage_sets(%s)".formatted(name)))
        .containsExactly("COMMITTED | 1");
    assertThat(session.rows("SELECT * FROM layout_advice(%s)".formatted(name))).isEmpty();
  }
}
