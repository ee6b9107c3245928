package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import io.delta.tables.DeltaTable;
import io.deltalayout.spark.testing.Session;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionDmlTest {
  private final Session db = Session.layout();

  /** Rows 1 to 3 on March 1st to 3rd. */
  private void createTable(String properties) {
    db.run(
        "SET TIME ZONE 'America/New_York'",
        "CREATE TABLE t USING delta PARTITIONED BY (days(_PARTITIONTIME)) "
            + properties
            + " AS SELECT int(id) id, 'old' v, date_add(DATE '2024-02-29', int(id)) _PARTITIONDATE FROM range(1, 4)");
  }

  private List<String> rows() {
    return db.rows(
        "SELECT *, IF(_PARTITIONDATE >= current_date() - 1, 'today', day(_PARTITIONDATE) || '') FROM t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = 'true', 'delta.enableRowTracking' = 'true')"
      })
  void updateAndDeleteTouchOnlyTheNamedPartitions(String properties) {
    createTable(properties);

    db.run(
        "UPDATE t SET v = string(_PARTITIONDATE) WHERE _PARTITIONTIME = '2024-03-01'",
        "UPDATE `t$20240302` SET id = 20",
        "UPDATE t x SET _PARTITIONTIME = DATE '2024-03-09' WHERE x.id = 20",
        "DELETE FROM t WHERE _PARTITIONTIME = DATE '2024-03-03' AND v = 'other'");
    assertThat(rows()).containsExactly("1 | 2024-03-01 | 1", "20 | old | 9", "3 | old | 3");

    db.run("TRUNCATE TABLE `t$20240309`");
    assertThat(rows()).containsExactly("1 | 2024-03-01 | 1", "3 | old | 3");
    assertThat(
            db.sql("DESCRIBE HISTORY t LIMIT 1")
                .selectExpr("operationMetrics.numCopiedRows")
                .first()
                .getString(0))
        .isEqualTo("0");
  }

  @Test
  void theDeltaTableApiAndViewsFilterByThemToo() {
    createTable("");
    DeltaTable table = DeltaTable.forPath(db.spark(), db.location("t"));

    table.updateExpr("_PARTITIONDATE = '2024-03-01'", Map.of("v", "'new'"));
    DeltaTable.forName(db.spark(), "t").as("x").delete("x._PARTITIONTIME = '2024-03-02'");
    table
        .as("t")
        .merge(db.sql("VALUES (3, 'three'), (4, 'four') s(id, v)"), "t.id = s.id")
        .whenMatched()
        .updateAll()
        .whenNotMatched()
        .insertAll()
        .execute();
    db.run(
        "CREATE TEMP VIEW everything AS SELECT * FROM t",
        "UPDATE everything SET v = 'one' WHERE id = 1");

    assertThat(rows()).containsExactly("1 | one | 1", "3 | three | 3", "4 | four | today");
    assertThat(table.toDF().columns()).containsExactly("id", "v");
    assertThat(table.history().count()).isEqualTo(5);
    table.restoreToVersion(0);
    assertThat(rows()).containsExactly("1 | old | 1", "2 | old | 2", "3 | old | 3");
  }

  @Test
  void mergeReadsAndSetsThem() {
    createTable("TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')");

    db.run(
        """
        MERGE INTO t USING (SELECT *, DATE '2024-03-20' _PARTITIONTIME FROM VALUES (1), (2), (4), (5) v(id)) s
        ON t.id = s.id AND t._PARTITIONTIME < '2024-03-03'
        WHEN MATCHED AND t._PARTITIONDATE = '2024-03-01' THEN UPDATE SET v = string(t._PARTITIONDATE)
        WHEN MATCHED THEN UPDATE SET _PARTITIONTIME = s._PARTITIONTIME
        WHEN NOT MATCHED AND s.id = 4 THEN INSERT (id, _PARTITIONDATE) VALUES (s.id, DATE '2024-03-04')
        WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, 'listed')
        WHEN NOT MATCHED BY SOURCE AND _PARTITIONDATE = '2024-03-03' THEN DELETE""");

    assertThat(rows())
        .containsExactly(
            "1 | 2024-03-01 | 1", "2 | old | 20", "4 | NULL | 4", "5 | listed | today");
    assertThat(db.rows("SELECT _change_type, layout_date FROM table_changes('t', 1) WHERE id = 2"))
        .containsExactly("update_postimage | 2024-03-20", "update_preimage | 2024-03-02");
  }

  @Test
  void mergeNamesThoseOfItsSource() {
    createTable("");
    db.run(
        "CREATE TABLE copy LIKE t",
        """
        MERGE INTO copy c USING t s ON c.id = s.id
        WHEN NOT MATCHED AND s._PARTITIONTIME = '2024-03-01' THEN INSERT (id, _PARTITIONDATE) VALUES (s.id, s._PARTITIONDATE)
        WHEN NOT MATCHED AND s._PARTITIONDATE = '2024-03-02' THEN INSERT *""");

    assertThat(
            db.rows(
                "SELECT *, _PARTITIONDATE = '2024-03-01', _PARTITIONDATE >= current_date() - 1 FROM copy"))
        .containsExactly("1 | NULL | true | false", "2 | old | false | true");
  }

  @Test
  void starsEvolveTheSchemaWithoutThem() {
    Session.assumeSpark("4.0", "WITH SCHEMA EVOLUTION");
    createTable("");
    String source =
        "SELECT *, DATE '2024-03-20' _PARTITIONDATE FROM VALUES (%s, 'new', 7), (%s, 'new', 8) v(id, v, %s)";

    db.run(
        "MERGE WITH SCHEMA EVOLUTION INTO t USING (%s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            .formatted(source.formatted(1, 4, "a")));
    DeltaTable.forName(db.spark(), "t")
        .as("t")
        .merge(db.sql(source.formatted(2, 5, "b")).as("s"), "t.id = s.id")
        .withSchemaEvolution()
        .whenMatched()
        .updateAll()
        .whenNotMatched()
        .insertAll()
        .execute();

    assertThat(rows())
        .containsExactly(
            "1 | new | 7 | NULL | 1",
            "2 | new | NULL | 7 | 2",
            "3 | old | NULL | NULL | 3",
            "4 | new | 8 | NULL | 20",
            "5 | new | NULL | 8 | 20");
  }

  @Test
  void aStatementOnTheWholeTableRefusesADecorator() {
    createTable("");

    for (String statement :
        List.of(
            "DROP TABLE IF EXISTS %s",
            "ALTER TABLE %s ADD COLUMN x INT",
            "ALTER TABLE %s RENAME TO u",
            "ALTER TABLE %s SET TBLPROPERTIES ('a' = 'b')",
            "ALTER TABLE %s DROP LAYOUT",
            "CREATE OR REPLACE TABLE %s USING delta AS SELECT 1 id",
            "RESTORE TABLE %s TO VERSION AS OF 0",
            "VACUUM %s",
            "CREATE TABLE c SHALLOW CLONE %s",
            "MERGE INTO %s USING (SELECT * FROM range(1)) ON false WHEN NOT MATCHED BY SOURCE THEN DELETE")) {
      for (String name : List.of("`t$20240301`", "delta.`" + db.location("t") + "$20240301`")) {
        db.assertRefuses(statement.formatted(name))
            .as(statement, name)
            .hasMessageContaining("partition $20240301");
      }
    }
    db.assertRefuses("SELECT * FROM table_changes('`t$20240301`', 0)")
        .hasMessageContaining("partition $20240301");
    assertThat(db.version("t")).isZero();
  }
}
