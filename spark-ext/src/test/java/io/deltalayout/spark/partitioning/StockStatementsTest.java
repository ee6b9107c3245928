package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.LayoutExtensions;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.spark.testing.SharedSpark;
import io.deltalayout.table.SqlText;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Statements of Spark's and Delta's that must go on working once a table is partitioned by time.
 */
class StockStatementsTest {
  private final Session db = Session.layout();

  private void createTwoDays() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (days(_PARTITIONTIME)) AS SELECT int(id) id, date_add(DATE '2024-02-29', int(id)) _PARTITIONDATE FROM range(1, 3)");
  }

  @Test
  void showPartitions() {
    createTwoDays();
    db.run("ALTER TABLE t SET TBLPROPERTIES (layout.requirePartitionFilter = true)");
    assertThat(db.rows("SHOW PARTITIONS t")).containsExactly("2024-03-01", "2024-03-02");
    assertThat(db.rows("SHOW PARTITIONS t PARTITION (layout_date = '2024-03-02')"))
        .containsExactly("2024-03-02");
  }

  @Test
  void replaceColumns() {
    createTwoDays();
    db.run(
        "CREATE TABLE c (id INT, ts TIMESTAMP) USING delta PARTITIONED BY (hours(ts))",
        "ALTER TABLE c REPLACE COLUMNS (id INT, ts TIMESTAMP, v INT)",
        "ALTER TABLE t REPLACE COLUMNS (id INT, v INT)");
    assertThat(db.rows("SELECT *, day(_PARTITIONDATE) FROM t"))
        .containsExactly("1 | NULL | 1", "2 | NULL | 2");
    Session stock = Session.stock();
    stock.run(
        "INSERT INTO %s (id, ts, v) VALUES (1, TIMESTAMP '2024-03-01 05:10:00', 2)"
            .formatted(db.path("c")));
    assertThat(db.rows("SELECT v FROM `c$2024030105`")).containsExactly("2");
  }

  @Test
  void joinUsing() {
    createTwoDays();
    assertThat(
            db.rows(
                "SELECT id, day(t._PARTITIONTIME) FROM t JOIN (SELECT 2 id) USING (id) JOIN (SELECT 2 id) USING (id) WHERE _PARTITIONDATE = '2024-03-02'"))
        .containsExactly("2 | 2");
    assertThat(
            db.rows(
                "SELECT * FROM t a NATURAL FULL JOIN t b WHERE a._PARTITIONDATE = b._PARTITIONDATE"))
        .containsExactly("1", "2");
    assertThat(
            Session.rows(
                db.spark()
                    .table("t")
                    .join(db.sql("SELECT 1 id"), "id")
                    .where("_PARTITIONDATE = '2024-03-01'")))
        .containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "_PARTITIONDATE"})
  void saveAsTableWithReplaceUsing(String key) {
    Session.assumeSpark("4.0", "replaceUsing");
    createTwoDays();
    db.sql("SELECT DATE '2024-03-02' _PARTITIONDATE, 2 id")
        .write()
        .format("delta")
        .mode("overwrite")
        .option("replaceUsing", key)
        .saveAsTable("t");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("1", "2");
  }

  @Test
  void aStreamPartitionedByPartitionDateKeepsItsOptions(@TempDir Path checkpoint) throws Exception {
    db.run("CREATE TABLE s USING delta AS SELECT 1 id");
    Function<String, DataStreamWriter<Row>> writer =
        column ->
            db.spark()
                .readStream()
                .table("s")
                .selectExpr("id", column)
                .writeStream()
                .format("delta")
                .partitionBy("_PARTITIONDATE")
                .option("checkpointLocation", checkpoint.toString())
                .trigger(Trigger.AvailableNow());
    StreamingQuery first = writer.apply("0 v").toTable("t");
    first.awaitTermination();
    db.run("INSERT INTO s VALUES (2)");
    writer
        .apply("DATE '2024-03-02' day")
        .option("partitionTimeFrom", "day")
        .toTable("t")
        .awaitTermination();
    db.run("INSERT INTO s VALUES (3)");
    writer
        .apply("7 w")
        .option("mergeSchema", true)
        .option("partition", "20240303")
        .toTable("t")
        .awaitTermination();

    assertThat(first.lastProgress().numInputRows()).isEqualTo(1);
    assertThat(db.rows("SELECT *, string(least(_PARTITIONDATE, DATE '2025-01-01')) FROM t"))
        .containsExactly(
            "1 | 0 | NULL | 2025-01-01",
            "2 | NULL | NULL | 2024-03-02",
            "3 | NULL | 7 | 2024-03-03");
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/Los_Angeles", "Pacific/Auckland"})
  void aDateMeansItsUtcDayInEveryFormOfComparison(String zone) {
    createTwoDays();
    db.run("SET TIME ZONE '%s'".formatted(zone));
    for (String query :
        List.of(
            "SELECT id FROM t WHERE (id, _PARTITIONTIME) IN (SELECT 2, $d)",
            "SELECT id FROM t WHERE (id AS a, _PARTITIONTIME AS b) = (2 AS a, $d AS b)",
            "SELECT 2 WHERE $d IN (SELECT _PARTITIONTIME FROM t)",
            "SELECT 2 WHERE $d = (SELECT max(_PARTITIONTIME) FROM t)",
            "SELECT id FROM t GROUP BY id HAVING min(_PARTITIONTIME) = $d",
            "SELECT id FROM t WHERE coalesce(_PARTITIONTIME, $d) = $d",
            "SELECT id FROM t WHERE array_contains(array($d), _PARTITIONTIME)",
            "SELECT id FROM (SELECT 0 id, timestamp(NULL) at UNION ALL SELECT id, _PARTITIONTIME FROM t) WHERE at = $d")) {
      assertThat(db.rows(query.replace("$d", "DATE '2024-03-02'"))).as(query).containsExactly("2");
    }
  }

  @Test
  void replaceWhereTellsTheTwoHoursOfAnAutumnNightApart() {
    db.run(
        "SET TIME ZONE 'America/Chicago'",
        "CREATE TABLE t (id INT, ts TIMESTAMP) USING delta PARTITIONED BY (hours(ts))",
        "INSERT INTO t VALUES (1, TIMESTAMP '2024-11-03 06:30:00Z'), (2, TIMESTAMP '2024-11-03 07:30:00Z')",
        "INSERT INTO t REPLACE WHERE ts >= TIMESTAMP '2024-11-03 07:00:00Z' AND ts < '2024-11-03 08:00:00Z' VALUES (20, TIMESTAMP '2024-11-03 07:10:00Z')");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("1", "20");
  }

  @Test
  void aFilterMayNameAnyDate() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (years(d)) AS SELECT 1 id, DATE '2024-01-31' d");
    assertThat(
            db.rows(
                "SELECT id FROM t WHERE d BETWEEN date_from_unix_date(-2000000000) AND date_from_unix_date(2147483647)"))
        .containsExactly("1");
  }

  @Test
  void aReadThroughDeltasOwnCatalogNamesTheSetting() {
    createTwoDays();
    Session halfSetUp = new Session(SharedSpark.start(DeltaCatalog.class, new LayoutExtensions()));
    halfSetUp.run("CREATE TABLE t USING delta LOCATION " + SqlText.string(db.location("t")));
    halfSetUp
        .assertRefuses("SELECT id FROM t WHERE id = 1")
        .hasMessageContaining("spark.sql.catalog.spark_catalog");
  }
}
