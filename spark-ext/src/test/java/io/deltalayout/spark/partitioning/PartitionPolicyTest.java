package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltalayout.spark.DeltaLayout;
import io.deltalayout.spark.internal.partitioning.ExpirePartitions;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.PartitionSummary;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class PartitionPolicyTest {
  private final Session db = Session.layout();

  @Test
  void everyScanNeedsItsOwnFilter() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) TBLPROPERTIES ('layout.requirePartitionFilter' = 'true') AS SELECT id, id % 2 p FROM range(4)",
        "CREATE TEMP VIEW v AS SELECT id, p + 1 q FROM t",
        "CREATE OR REPLACE TEMP VIEW v AS SELECT id, p + 1 q FROM t");
    Dataset<Row> built = db.spark().table("t").select("id", "p");

    for (String statement :
        List.of(
            "SELECT * FROM v",
            "SELECT * FROM t WHERE p = id",
            "SELECT * FROM t a JOIN t b USING (id) WHERE a.p = 1",
            "SELECT * FROM t LEFT JOIN range(1) r ON t.p = 1",
            "SELECT * FROM range(1) WHERE id IN (SELECT id FROM t)",
            "SELECT id FROM t GROUP BY id HAVING max(p) = 1",
            "WITH c AS (SELECT * FROM t) SELECT * FROM c WHERE p = 1 UNION ALL SELECT * FROM c",
            "CREATE TABLE u USING delta AS SELECT id FROM t",
            "UPDATE t SET id = 0",
            "MERGE INTO t USING (SELECT * FROM range(1)) s ON t.p = s.id WHEN MATCHED THEN DELETE",
            "MERGE INTO t USING t s ON t.p = 1 AND t.id = s.id WHEN MATCHED THEN DELETE")) {
      db.assertRefuses(statement).as(statement).hasMessageContaining("requires a partition filter");
    }
    assertThatThrownBy(built::count).hasMessageContaining("mentions only p");

    assertThat(built.where("p = 1").count()).isEqualTo(2);
    assertThat(
            db.rows(
                "SELECT id FROM (SELECT * FROM v UNION ALL SELECT * FROM v) WHERE q = 1 AND id > 0"))
        .containsExactly("2", "2");
    db.run(
        "MERGE INTO t USING (SELECT * FROM range(2)) s ON t.id = s.id AND t.p = 1 WHEN MATCHED THEN DELETE",
        "INSERT INTO t REPLACE WHERE id = 0 VALUES (0, 1)",
        "OPTIMIZE t",
        "DROP VIEW v");
    assertThat(db.rows("SELECT total_rows FROM layout_partitions('t')")).containsExactly("1", "2");
  }

  @Test
  void aPartitionExpiresItsLifetimeAfterItsEnd() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (day) TBLPROPERTIES ('layout.partitionExpiration' = '36 hours', 'delta.enableChangeDataFeed' = 'true')"
            + " AS SELECT * FROM VALUES (1, DATE '2024-03-01'), (2, DATE '2024-03-02'), (3, NULL) v(id, day)");
    Instant expiry = Instant.parse("2024-03-03T12:00:00Z");

    assertThat(db.table("t").partitions())
        .map(PartitionSummary::expiresAt)
        .containsExactly(
            Optional.of(expiry), Optional.of(expiry.plus(Duration.ofDays(1))), Optional.empty());
    assertThat(
            ExpirePartitions.run(
                db.table("t"), Clock.fixed(expiry.minusMillis(1), ZoneOffset.UTC), false))
        .isEmpty();
    assertThat(ExpirePartitions.run(db.table("t"), Clock.fixed(expiry, ZoneOffset.UTC), false))
        .hasSize(1);
    assertThat(db.rows("SELECT id, _change_type FROM table_changes('t', 1)"))
        .containsExactly("1 | delete");

    assertThat(db.sql("DRY RUN ALTER TABLE t EXPIRE PARTITIONS").first().getString(0))
        .isEqualTo("day=2024-03-02");
    assertThat(db.version("t")).isEqualTo(1);
    assertThat(DeltaLayout.forName(db.spark(), "t").expirePartitions()).hasSize(1);
    assertThat(db.rows("SELECT id FROM t")).containsExactly("3");

    db.run("ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'true')");
    db.assertRefuses("ALTER TABLE t EXPIRE PARTITIONS").hasMessageContaining("append-only");
  }

  @Test
  void noWriteTakesATablePastItsPartitionLimit() {
    db.run(
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (_PARTITIONDATE) TBLPROPERTIES ('layout.maxPartitions' = '2')",
        "INSERT INTO t (id, _PARTITIONDATE) VALUES (1, DATE '2024-03-01'), (2, DATE '2024-03-01'), (3, DATE '2024-03-02')");

    for (String statement :
        List.of(
            "INSERT INTO t VALUES (4)",
            "UPDATE t SET _PARTITIONDATE = DATE '2024-03-03' WHERE id = 1",
            "MERGE INTO t USING (SELECT 4 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
            "CREATE TABLE u USING delta PARTITIONED BY (p) TBLPROPERTIES ('layout.maxPartitions' = '2') AS SELECT id, id p FROM range(3)")) {
      db.assertRefuses(statement).as(statement).hasMessageContaining("3 partitions");
    }
    db.run("UPDATE t SET _PARTITIONDATE = DATE '2024-03-03' WHERE id = 3");

    assertThat(db.rows("SELECT partition_id FROM layout_partitions('t')"))
        .containsExactly("20240301", "20240303");
  }
}
