package io.deltalayout.spark.partitioning;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltalayout.spark.DeltaLayout;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.testing.Session;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StampedWritesTest {
  private static final String DAY =
      "IF(_PARTITIONDATE >= current_date() - 1, 'today', string(_PARTITIONDATE))";

  private final Session db = Session.layout();

  private List<String> days(String table) {
    return db.rows("SELECT *, %s FROM %s".formatted(DAY, table));
  }

  private Dataset<Row> row(String columns) {
    return db.sql("SELECT " + columns);
  }

  @Test
  @SuppressWarnings("deprecation")
  void everyWriterStampsOrTakesTheGivenPartition() throws Exception {
    row("1 id")
        .writeTo("t")
        .using("delta")
        .partitionedBy(functions.days(col("_PARTITIONTIME")), Scala.emptySeq())
        .create();
    String path = db.location("t");

    row("2 id").write().insertInto("`t$20240302`");
    row("3 id, DATE '2024-03-03' _PARTITIONTIME")
        .write()
        .format("delta")
        .mode("append")
        .partitionBy("_PARTITIONDATE")
        .saveAsTable("t");
    row("TIMESTAMP '2024-03-04 23:00:00Z' at, 4 id")
        .writeTo("t")
        .option("partitionTimeFrom", "at")
        .append();
    row("5 id").write().format("delta").mode("append").save(path);
    row("6 id").write().format("delta").mode("append").save(path + "$20240306");
    row("7 id")
        .write()
        .format("delta-layout")
        .mode("append")
        .option("partition", "20240307")
        .save(path);
    db.run("INSERT INTO t BY NAME SELECT '2024-03-08' _partitiondate, 8 id");

    assertThat(days("t"))
        .containsExactly(
            "1 | today",
            "2 | 2024-03-02",
            "3 | 2024-03-03",
            "4 | 2024-03-04",
            "5 | today",
            "6 | 2024-03-06",
            "7 | 2024-03-07",
            "8 | 2024-03-08");
    assertThat(db.table("t").snapshot().schema().apply("layout_date").nullable()).isFalse();
    assertThat(db.table("t").snapshot().protocol().minWriterVersion()).isEqualTo(2);
    assertThat(db.spark().read().parquet(db.spark().table("t").inputFiles()[0]).columns())
        .containsExactly("id");
    String format = Session.IS_SPARK_3 ? "delta-layout" : "delta";
    assertThat(Session.rows(db.spark().read().format(format).load(path + "$20240306")))
        .containsExactly("6");
    assertThat(
            Session.rows(
                db.spark()
                    .read()
                    .format("delta-layout")
                    .option("partition", "20240307")
                    .load(path)))
        .containsExactly("7");
  }

  @Test
  void everyOverwriteReplacesOnlyWhatItNames() throws Exception {
    db.run(
        "SET TIME ZONE 'America/Los_Angeles'",
        "CREATE TABLE t USING delta PARTITIONED BY (_PARTITIONDATE) AS SELECT 0 id, date_add(DATE '2024-03-01', int(id)) _PARTITIONDATE FROM range(7)");
    String path = db.location("t");

    row("1 id").write().format("delta").mode("overwrite").saveAsTable("`t$20240301`");
    row("2 id")
        .write()
        .format("delta")
        .mode("overwrite")
        .option("partitionOverwriteMode", "dynamic")
        .save(path + "$20240302");
    row("3 id, DATE '2024-03-03' _PARTITIONDATE").writeTo("t").overwritePartitions();
    row("4 id, DATE '2024-03-04' _PARTITIONDATE")
        .writeTo("t")
        .overwrite(expr("_PARTITIONTIME = DATE '2024-03-04'"));
    row("5 id, DATE '2024-03-05' _PARTITIONDATE")
        .write()
        .format("delta")
        .mode("overwrite")
        .option("replaceWhere", "_PARTITIONTIME BETWEEN '2024-03-05' AND '2024-03-05'")
        .save(path);
    db.run(
        "INSERT INTO t REPLACE WHERE _PARTITIONDATE = '2024-03-06' SELECT 6, DATE '2024-03-06' _PARTITIONDATE");

    assertThat(days("t"))
        .containsExactly(
            "0 | 2024-03-07",
            "1 | 2024-03-01",
            "2 | 2024-03-02",
            "3 | 2024-03-03",
            "4 | 2024-03-04",
            "5 | 2024-03-05",
            "6 | 2024-03-06");

    row("9 id").write().format("delta").mode("overwrite").saveAsTable("t");
    assertThat(days("t")).containsExactly("9 | today");
  }

  @Test
  void aRefusedWriteChangesNothing() {
    db.run(
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (months(_PARTITIONTIME))",
        "CREATE TABLE plain (id INT) USING delta");
    String path = db.location("t");

    assertThatThrownBy(() -> row("1 id").writeTo("t").overwritePartitions())
        .hasMessageContaining("decorator");
    assertThatThrownBy(
            () ->
                row("1 id")
                    .write()
                    .format("delta")
                    .mode("overwrite")
                    .option("partitionOverwriteMode", "dynamic")
                    .save(path))
        .hasMessageContaining("decorator");
    assertThatThrownBy(() -> row("1 id").writeTo("t").option("partitionTimeFrom", "id").append())
        .hasMessageContaining("id is INT");
    assertThatThrownBy(
            () -> row("1 id").writeTo("plain").option("partitionTimeFrom", "id").append())
        .hasMessageContaining("not partitioned by ingestion time");
    assertThatThrownBy(
            () -> row("1 id").write().format("delta").mode("append").save(path + "$2024-03"))
        .hasMessageContaining("yyyyMM");
    db.assertRefuses(
            "INSERT INTO t (id, _PARTITIONTIME) VALUES (1, TIMESTAMP '2024-03-02 00:00:00Z')")
        .hasMessageContaining("boundary");
    db.assertRefuses("INSERT INTO t (id, _PARTITIONTIME) VALUES (1, CAST(NULL AS DATE))")
        .hasMessageContaining("needs an ingestion time");
    db.assertRefuses("INSERT INTO `t$202403` (id, _PARTITIONTIME) VALUES (1, DATE '2024-04-01')")
        .hasMessageContaining("partition 202403");
    db.assertRefuses("INSERT INTO `t$__NULL__` VALUES (1)").hasMessageContaining("never NULL");
    db.assertRefuses("INSERT INTO t VALUES (1, 2)");
    db.assertRefuses("SELECT _PARTITIONDATE FROM t").hasMessageContaining("UNRESOLVED_COLUMN");

    assertThat(db.version("t")).isZero();
  }

  @Test
  void ordinaryPartitionColumnsFollowTheTime() {
    db.run(
        "CREATE TABLE t (id INT, region STRING) USING delta PARTITIONED BY (hours(_PARTITIONTIME), region)",
        "INSERT INTO `t$2024030105` VALUES (1, 'eu'), (2, 'us')",
        "INSERT INTO `t$2024030106` PARTITION (region = 'eu') VALUES (3)",
        "SET spark.sql.sources.partitionOverwriteMode = dynamic",
        "INSERT OVERWRITE `t$2024030105` PARTITION (region = 'eu') VALUES (10)",
        "ALTER TABLE t ADD COLUMN note STRING",
        "INSERT OVERWRITE `t$2024030106` VALUES (30, 'us', 'n')");

    assertThat(db.rows("SELECT * FROM t"))
        .containsExactly("10 | eu | NULL", "2 | us | NULL", "30 | us | n");
    assertThat(db.rows("SELECT partition_id, total_rows FROM layout_partitions('t')"))
        .containsExactly(
            "2024030105/region=eu | 1", "2024030105/region=us | 1", "2024030106/region=us | 1");
  }

  @Test
  void theDataSourceCreatesATableInOneCommit(@TempDir Path folder) {
    String path = folder.resolve("t").toString();
    for (int id = 1; id <= 2; id++) {
      row(id + " id, 'eu' region, DATE '2023-05-05' day")
          .write()
          .format("delta-layout")
          .mode("append")
          .option("partitionBy", "years(_PARTITIONTIME), region")
          .option("partitionTimeFrom", "day")
          .save(path);
    }

    DeltaLayout table = DeltaLayout.forPath(db.spark(), path);
    assertThat(table.partitions())
        .map(partition -> partition.id().orElseThrow())
        .containsExactly("2023/region=eu");
    assertThat(Session.rows(table.partition("2023").toDF())).containsExactly("1 | eu", "2 | eu");
    assertThat(db.version("delta.`" + path + "`")).isEqualTo(1);
    assertThatThrownBy(
            () ->
                row("3 id, 'eu' region")
                    .write()
                    .format("delta-layout")
                    .mode("append")
                    .option("partitionBy", "days(_PARTITIONTIME)")
                    .save(path))
        .hasMessageContaining("years(_PARTITIONTIME)");
  }

  @Test
  void deltasOwnDataSourceCreatesOneToo(@TempDir Path folder) {
    for (int id = 1; id <= 2; id++) {
      row(id + " id")
          .write()
          .format("delta")
          .mode("append")
          .partitionBy("_PARTITIONDATE")
          .save(folder.toString());
    }

    assertThat(days("delta.`" + folder + "`")).containsExactly("1 | today", "2 | today");
  }

  @Test
  void aPathInsideATableIsATableOfItsOwnAsInStockDelta() {
    db.run("CREATE TABLE t (id INT) USING delta PARTITIONED BY (_PARTITIONDATE)");

    row("'a' v").write().format("delta").save(db.location("t") + "/nested");

    assertThat(db.rows("SELECT * FROM delta.`%s/nested`".formatted(db.location("t"))))
        .containsExactly("a");
    assertThat(db.version("t")).isZero();
  }

  @Test
  void dbtBuildsIncrementsBackfillsAndRefreshes() {
    String build =
        "create or replace table model using delta partitioned by (hours(ts)) as select * from (values %s) as v(id, ts)";
    db.run(
        build.formatted(
            "(1, timestamp '2024-03-01 01:10:00'), (2, timestamp '2024-03-01 02:10:00')"));
    List<String> columns =
        db.sql("describe extended model").collectAsList().stream()
            .map(row -> row.getString(0))
            .takeWhile(name -> !name.isEmpty() && !name.startsWith("#"))
            .toList();
    String select = "select " + String.join(", ", columns) + " from model__dbt_tmp";
    String stage =
        "create or replace temporary view model__dbt_tmp as select %s id, timestamp '2024-03-01 %s' ts";

    db.run(stage.formatted(3, "03:10:00"), "insert into table model " + select);
    db.run(
        stage.formatted(20, "02:20:00"),
        "set spark.sql.sources.partitionOverwriteMode = DYNAMIC",
        "insert overwrite table model partition (hours(ts)) " + select);
    db.run(
        stage.formatted(4, "04:10:00"),
        "merge into model as DBT_INTERNAL_DEST using model__dbt_tmp as DBT_INTERNAL_SOURCE on DBT_INTERNAL_SOURCE.id = DBT_INTERNAL_DEST.id"
            + " when matched then update set * when not matched then insert *");

    assertThat(columns).containsExactly("id", "ts");
    assertThat(db.rows("SELECT id, hour(_PARTITIONTIME) FROM model"))
        .containsExactly("1 | 1", "20 | 2", "3 | 3", "4 | 4");
    db.assertRefuses("insert overwrite table model partition (days(ts)) " + select)
        .hasMessageContaining("days");

    db.run(build.formatted("(5, timestamp '2024-03-01 01:30:00')"));
    assertThat(db.rows("SELECT partition_id FROM layout_partitions('model')"))
        .containsExactly("2024030101");
  }

  @Test
  void dbtKeepsTheIngestionPartitionsThatItDoesNotName() {
    String build =
        "create or replace table model using delta partitioned by (_PARTITIONDATE) as select %s id, date '%s' _PARTITIONDATE";
    db.run(
        build.formatted(1, "2024-03-01"),
        "insert into table model select 2",
        "set spark.sql.sources.partitionOverwriteMode = DYNAMIC",
        "insert overwrite table model partition (_PARTITIONDATE) select 3, date '2024-03-03' _PARTITIONDATE",
        "merge into model d using (select 4 id, date '2024-03-04' _PARTITIONDATE) s on s.id = d.id when matched then update set * when not matched then insert *");
    db.assertRefuses("insert overwrite table model partition (days(_PARTITIONTIME)) select 9")
        .hasMessageContaining("decorator");

    assertThat(days("model"))
        .containsExactly("1 | 2024-03-01", "2 | today", "3 | 2024-03-03", "4 | 2024-03-04");

    db.run(build.formatted(5, "2024-03-05"));
    assertThat(days("model")).containsExactly("5 | 2024-03-05");
    assertThat(db.table("model").snapshot().schema().apply("layout_date").nullable()).isFalse();
  }
}
