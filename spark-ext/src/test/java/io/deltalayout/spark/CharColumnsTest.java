package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.delta.tables.DeltaTable;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** A CHAR(n) value compares, and is copied, as a SELECT shows it: padded. */
class CharColumnsTest {
  private final Session db = Session.layout();

  @Test
  void aCopySelectsAndReplacesThePartitionsThatASelectWould() {
    db.run(
        "CREATE TABLE s (id INT, p CHAR(3)) USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = true)",
        "CREATE TABLE t LIKE s",
        "INSERT INTO s SELECT /*+ COALESCE(1) */ * FROM VALUES (2, 'GBR'), (3, 'DE'), (4, 'DE')",
        "DELETE FROM s WHERE id = 4",
        "INSERT INTO t VALUES (10, 'US'), (11, 'DE '), (12, 'FR')",
        "COPY PARTITIONS FROM s TO t WHERE p <> 'US' OPTIONS (deleteMissing = 'true')");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("10", "2", "3");
    db.run(
        "INSERT INTO t VALUES (11, 'DE ')", "COPY PARTITIONS FROM s TO t WHERE p IN ('DE', 'XX')");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("10", "2", "3");
  }

  @Test
  void aCopyIntoStringsGivesWhatAnInsertGives() {
    db.run(
        "CREATE TABLE s (c CHAR(4), n STRUCT<c: CHAR(2)>, p CHAR(3)) USING delta PARTITIONED BY (p)",
        "INSERT INTO s VALUES ('ab', struct('a'), 'US')",
        "CREATE TABLE t (c STRING, n STRUCT<c: STRING>, p STRING) USING delta PARTITIONED BY (p)",
        "COPY PARTITIONS FROM s TO t");
    assertThat(db.rows("TABLE t"))
        .isEqualTo(db.rows("TABLE s"))
        .containsExactly("ab   | [a ] | US ");
  }

  @Test
  void rewritesTakeThem() {
    db.run(
        "CREATE TABLE t (id INT, c CHAR(4), p CHAR(3)) USING delta PARTITIONED BY (p)",
        "INSERT INTO t VALUES (1, 'ab', 'US')",
        "ALTER TABLE t ADD COLUMN v INT",
        "INSERT INTO t VALUES (2, 'cd', 'US', 0)");
    Checks.keepsRows(db, "t", "OPTIMIZE t WHERE p = 'US'");
    assertThat(Checks.files(db, "t")).hasSize(1);
    Checks.keepsRows(db, "t", "ALTER TABLE t PARTITIONED BY (c)");
  }

  @Test
  void aTimePartitionedTableIsReadAndOverwritten() {
    db.run(
        "CREATE TABLE t (id INT, c CHAR(3)) USING delta PARTITIONED BY (days(_PARTITIONTIME), c)",
        "INSERT INTO `t$20240301` VALUES (1, 'US'), (2, 'DE'), (3, 'FR')",
        "INSERT OVERWRITE `t$20240301` PARTITION (c = 'US') VALUES (10)",
        "INSERT INTO `t$20240301` REPLACE WHERE c = 'DE' VALUES (20, 'DE')",
        "UPDATE t SET id = 30 WHERE c = 'FR' AND _PARTITIONDATE = '2024-03-01'");
    String day = "_PARTITIONDATE = '2024-03-01'";
    assertThat(db.rows("SELECT id FROM t WHERE " + day)).containsExactly("10", "20", "30");
    assertThat(db.rows("SELECT id FROM t x WHERE x." + day)).hasSize(3);
    for (Dataset<Row> table :
        List.of(
            db.spark().table("t"),
            db.spark().table("t").as("x"),
            db.spark().read().format("delta").load(db.location("t")),
            DeltaTable.forName(db.spark(), "t").toDF())) {
      assertThat(Session.rows(table.where(day + " AND c = 'US'"))).containsExactly("10 | US ");
    }
    db.run(
        "DELETE FROM `t$20240301` WHERE c = 'US'",
        "MERGE INTO t USING (SELECT 20 k) ON id = k AND c = 'DE' WHEN MATCHED THEN DELETE");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("30");
  }
}
