package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Scans;
import io.deltalayout.spark.testing.Session;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnTimeTest {
  private final Session db = Session.layout();

  @Test
  void filtersOnTheColumnSkipPartitionsEvenWithoutStatistics() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (days(ts)) TBLPROPERTIES ('delta.dataSkippingNumIndexedCols' = '0') AS"
            + " SELECT id, IF(id = 0, NULL, TIMESTAMP '2024-02-29 20:00:00Z' + make_dt_interval(int(id))) ts FROM range(6)",
        "SET TIME ZONE 'Asia/Tokyo'");
    Map<String, Long> files =
        Map.of(
            "ts = '2024-03-03 05:00:00'", 1L,
            "ts >= TIMESTAMP '2024-03-02 00:00:00Z' AND ts < TIMESTAMP '2024-03-04 00:00:00Z'", 2L,
            "ts IN (TIMESTAMP '2024-03-02 05:00:00', TIMESTAMP '2024-03-06 05:00:00')", 2L,
            "ts IS NULL OR TIMESTAMP '2024-03-05 00:00:00Z' < ts", 2L,
            "date(ts) = '2024-03-03'", 2L,
            "ts > '2024-03-04' OR id = 1", 6L);
    db.spark().table("t").repartition(1).localCheckpoint().createOrReplaceTempView("unpruned");

    files.forEach(
        (filter, count) -> {
          assertThat(Scans.filesRead(db.sql("SELECT id FROM t WHERE " + filter)))
              .as(filter)
              .isEqualTo(count);
          assertThat(db.rows("SELECT id FROM t WHERE " + filter))
              .isNotEmpty()
              .isEqualTo(db.rows("SELECT id FROM unpruned WHERE " + filter));
        });
  }

  @ParameterizedTest
  @CsvSource({"DATE, years, 1969", "TIMESTAMP_NTZ, hours, 1969123123", "TIMESTAMP, days, 19700101"})
  void theColumnDecidesForEveryKindOfWrite(String type, String unit, String partition) {
    db.run(
        "SET TIME ZONE 'America/New_York'",
        "CREATE TABLE t (id INT, `a time` %s) USING delta PARTITIONED BY (%s(`A TIME`)) TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"
            .formatted(type, unit),
        "INSERT INTO t (id) VALUES (1)",
        "INSERT INTO t VALUES (2, '2001-01-01 00:00:00')",
        "MERGE INTO t USING (SELECT id, CAST('1969-12-31 23:59:59.5' AS %s) `a time` FROM range(2, 4)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            .formatted(type));

    assertThat(db.rows("SELECT partition_id, total_rows FROM layout_partitions('t')"))
        .containsExactly(partition + " | 2", "__NULL__ | 1");
    assertThat(db.rows("SELECT id FROM `t$%s`".formatted(partition))).containsExactly("2", "3");
    db.assertRefuses("UPDATE `t$%s` SET `a time` = NULL".formatted(partition))
        .hasMessageContaining("belongs elsewhere");
  }

  @Test
  void aDatePartitionedTableHasDecoratorsToo() {
    db.run(
        "CREATE TABLE t (day DATE, id INT) USING delta PARTITIONED BY (day)",
        "INSERT INTO t VALUES (DATE '2024-03-01', 1), (DATE '2024-03-02', 2), (NULL, 3), (DATE '2024-03-04', 4)",
        "INSERT OVERWRITE `t$20240301` VALUES ('2024-03-01', 10)",
        "INSERT OVERWRITE `t$__null__` (id) VALUES (30)",
        "DELETE FROM `t$20240304`");
    db.assertRefuses("INSERT INTO `t$20240301` VALUES (DATE '2024-03-02', 0)")
        .hasMessageContaining("partition 20240301");

    assertThat(db.rows("SELECT * FROM t"))
        .containsExactly("2024-03-01 | 10", "2024-03-02 | 2", "NULL | 30");
    assertThat(db.rows("SELECT id FROM `t$__NULL__`")).containsExactly("30");
  }
}
