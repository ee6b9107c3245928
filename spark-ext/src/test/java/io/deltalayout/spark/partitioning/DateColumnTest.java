package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.tables.DeltaMergeBuilder;
import io.delta.tables.DeltaTable;
import io.deltalayout.spark.testing.Session;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/**
 * Decorators and the required filter on ordinary tables that have a DATE among their partition
 * columns.
 */
class DateColumnTest {
  private final Session db = Session.layout();

  @Test
  void aGeneratedDateStaysWithinItsDecorator() {
    DeltaTable.create(db.spark())
        .tableName("t")
        .addColumn("id", "INT")
        .addColumn("region", "STRING")
        .addColumn("ts", "TIMESTAMP")
        .addColumn(
            DeltaTable.columnBuilder(db.spark(), "day")
                .dataType("DATE")
                .generatedAlwaysAs("CAST(ts AS DATE)")
                .build())
        .partitionedBy("region", "day")
        .execute();
    db.run(
        "INSERT INTO t (id, region, ts) VALUES (1, 'eu', TIMESTAMP '2024-03-01 10:00:00'), (2, 'us', TIMESTAMP '2024-03-02 10:00:00')",
        "INSERT OVERWRITE `t$20240301` (id, region, ts) VALUES (10, 'us', TIMESTAMP '2024-03-01 11:00:00')",
        "UPDATE `t$20240301` SET ts = ts + INTERVAL 1 HOUR");
    db.assertRefuses(
            "INSERT INTO `t$20240301` (id, ts) VALUES (3, TIMESTAMP '2024-03-05 11:00:00')")
        .hasMessageContaining("belongs elsewhere");
    db.assertRefuses("UPDATE `t$20240301` SET ts = ts + INTERVAL 1 DAY")
        .hasMessageContaining("belongs elsewhere");
    assertThat(db.rows("SELECT id, hour(ts), string(day) FROM t"))
        .containsExactly("10 | 12 | 2024-03-01", "2 | 10 | 2024-03-02");
    assertThat(db.rows("SELECT partition_id FROM layout_storage_sets('`t$20240302`')"))
        .containsExactly("region=us/day=2024-03-02");

    db.run(
        "ALTER TABLE t SET TBLPROPERTIES (layout.partitionExpiration = '1 day')",
        "INSERT INTO t (id, ts) SELECT 4, current_timestamp()",
        "ALTER TABLE t EXPIRE PARTITIONS");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("4");
  }

  @Test
  void eachPartOfAMergeNeedsItsOwnFilter() {
    db.run(
        "CREATE TABLE t (id INT, day DATE) USING delta PARTITIONED BY (day) TBLPROPERTIES (layout.requirePartitionFilter = true)",
        "INSERT INTO t VALUES (1, DATE '2024-03-01'), (2, DATE '2024-03-02')");
    String merge = "MERGE INTO t USING (SELECT 20 id, DATE '2024-03-02' day) s ON ";
    db.assertRefuses(
            merge + "t.id = s.id AND t.day = '2024-03-02' WHEN NOT MATCHED BY SOURCE THEN DELETE")
        .hasMessageContaining("NOT MATCHED BY SOURCE");
    db.run(
        merge
            + "FALSE WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.day IN ('2024-03-02') THEN DELETE");

    Function<String, DeltaMergeBuilder> update =
        on ->
            DeltaTable.forName(db.spark(), "t")
                .as("t")
                .merge(db.sql("SELECT 20 id").as("s"), on)
                .whenMatched()
                .updateExpr(Map.of("id", "21"));
    assertThatThrownBy(() -> update.apply("t.id = s.id").execute())
        .hasMessageContaining("partition filter");
    update.apply("t.id = s.id AND t.day = '2024-03-02'").execute();
    assertThat(db.rows("SELECT id FROM t WHERE day > '2024-01-01'")).containsExactly("1", "21");
  }

  @Test
  void theJavaMergeMeetsTheFilterByAPseudoColumn() {
    db.run(
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (_PARTITIONDATE) TBLPROPERTIES (layout.requirePartitionFilter = true)",
        "INSERT INTO `t$20240301` VALUES (1)",
        "INSERT INTO `t$20240302` VALUES (1)");
    DeltaTable.forName(db.spark(), "t")
        .as("t")
        .merge(db.sql("SELECT 1 id").as("s"), "t.id = s.id AND t._PARTITIONDATE = '2024-03-02'")
        .whenMatched()
        .updateExpr(Map.of("id", "2"))
        .execute();
    assertThat(db.rows("SELECT id, day(_PARTITIONDATE) FROM t WHERE _PARTITIONDATE > '2024-01-01'"))
        .containsExactly("1 | 1", "2 | 2");
  }

  @Test
  void aCopyTakesWholePartitionsByTheTimeColumn() {
    db.run(
        "CREATE TABLE t (id INT, ts TIMESTAMP) USING delta PARTITIONED BY (days(ts))",
        "CREATE TABLE s LIKE t",
        "INSERT INTO t VALUES (0, TIMESTAMP '2024-03-01 09:00:00')",
        "INSERT INTO s VALUES (1, TIMESTAMP '2024-03-01 10:00:00'), (2, TIMESTAMP '2024-04-01 00:00:00'), (3, NULL)");
    db.assertRefuses("COPY PARTITIONS FROM s TO t WHERE ts <= '2024-04-01'")
        .hasMessageContaining("whole partitions");
    assertThat(
            Session.rows(
                db.sql("COPY PARTITIONS FROM s TO t WHERE ts >= '2024-03-01' AND '2024-04-01' > ts")
                    .select("partition_id", "removed_files")))
        .containsExactly("20240301 | 1");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
  }
}
