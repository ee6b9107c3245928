package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltalayout.spark.CopyBuilder;
import io.deltalayout.spark.DeltaLayout;
import io.deltalayout.spark.RepartitionBuilder;
import io.deltalayout.spark.testing.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An option of ours, or of BigQuery's, takes effect or is refused. */
class OptionsTest {
  private static final String DAYS = "SELECT id, day(_PARTITIONDATE) FROM t";

  private final Session db = Session.layout();

  private void createTwoDays() {
    db.run(
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (_PARTITIONDATE)",
        "INSERT INTO `t$20240301` VALUES (1)",
        "INSERT INTO `t$20240302` VALUES (2)");
  }

  private DataFrameWriter<Row> writer(int id) {
    return db.sql("SELECT %s id".formatted(id)).write().format("delta");
  }

  @Test
  void thePartitionOptionLimitsEveryKindOfOverwrite() {
    createTwoDays();
    List<Consumer<DataFrameWriter<Row>>> ways =
        List.of(
            writer -> writer.save(db.location("t")),
            writer -> writer.option("overwriteSchema", true).save(db.location("t")),
            writer -> writer.saveAsTable("t"),
            writer -> writer.insertInto("t"));
    for (int i = 0; i < ways.size(); i++) {
      ways.get(i).accept(writer(10 + i).mode("overwrite").option("Partition", "20240302"));
      assertThat(db.rows(DAYS)).containsExactly("1 | 1", (10 + i) + " | 2");
    }
    assertThatThrownBy(
            () ->
                db.sql("SELECT 5 id")
                    .writeTo("t")
                    .using("delta")
                    .option("partition", "20240302")
                    .createOrReplace())
        .hasMessageContaining("option partition");
    assertThatThrownBy(
            () -> writer(5).mode("overwrite").option("partition", "2024-03-02").saveAsTable("t"))
        .hasMessageContaining("yyyyMMdd");
    assertThatThrownBy(
            () ->
                writer(5)
                    .mode("overwrite")
                    .option("partition", "20240302")
                    .save(db.location("t") + "$20240301"))
        .hasMessageContaining("one of the two");
    assertThat(db.rows(DAYS)).hasSize(2);
  }

  @Test
  void thePartitionOptionLimitsReadsAndStreams(@TempDir Path checkpoint) throws Exception {
    createTwoDays();
    db.run("CREATE TABLE s USING delta AS SELECT 7 id");
    db.spark()
        .readStream()
        .table("s")
        .writeStream()
        .format("delta")
        .option("partition", "20240302")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start(db.location("t"))
        .awaitTermination();
    assertThat(Session.rows(db.spark().read().option("partition", "20240302").table("t")))
        .containsExactly("2", "7");
    assertThatThrownBy(
            () ->
                db.spark()
                    .readStream()
                    .format("delta")
                    .option("partition", "20240302")
                    .load(db.location("t")))
        .hasMessageContaining("whole");
    Session.assumeSpark("4.0", "a rule before a path is opened");
    assertThat(
            Session.rows(
                db.spark()
                    .read()
                    .format("delta")
                    .option("partition", "20240301")
                    .load(db.location("t"))))
        .containsExactly("1");
  }

  @Test
  void aTableWithoutSuchPartitionsRefusesADecoratorAndIgnoresOtherValues() {
    writer(1).option("partition", "id").saveAsTable("t");
    assertThatThrownBy(
            () ->
                writer(2).mode("overwrite").option("partition", "20240302").save(db.location("t")))
        .hasMessageContaining("has no partition");
    assertThat(db.rows("TABLE t")).containsExactly("1");
  }

  @Test
  void partitionByDefinesANewTableAndMustMatchAnOldOne(@TempDir Path folder) {
    writer(1).option("partitionBy", "hours(_PARTITIONTIME)").save(folder.toString());
    writer(2).option("partitionBy", "hours(_PARTITIONTIME)").mode("append").save(folder.toString());
    writer(1).option("partitionBy", "hours(_PARTITIONTIME)").saveAsTable("t");
    db.run("CREATE TABLE u (id INT) USING delta OPTIONS (partitionBy = 'hours(_PARTITIONTIME)')");
    for (String table : List.of("delta.`" + folder + "`", "t", "u")) {
      assertThat(db.table(table).describe(db.table(table).snapshot()).partitioning().sqlItems())
          .as(table)
          .containsExactly("hours(_PARTITIONTIME)");
    }
    assertThatThrownBy(
            () ->
                writer(3)
                    .option("partitionBy", "days(_PARTITIONTIME)")
                    .mode("append")
                    .saveAsTable("t"))
        .hasMessageContaining("it is partitioned by");
  }

  @Test
  void whatWouldBeStoredAndNeverReadIsRefused(@TempDir Path folder) {
    String create = "CREATE TABLE t (id INT, ts TIMESTAMP) USING delta ";
    db.assertRefuses(create + "PARTITIONED BY (days(ts)) OPTIONS (partition_expiration_days = 90)")
        .hasMessageContaining("layout.partitionExpiration");
    db.assertRefuses(create + "PARTITIONED BY (id) OPTIONS (require_partition_filter = true)")
        .hasMessageContaining("layout.requirePartitionFilter");
    db.assertRefuses("CREATE TABLE t USING delta OPTIONS ('layout.zorderBy' = 'id') AS SELECT 1 id")
        .hasMessageContaining("TBLPROPERTIES");
    db.assertRefuses(create + "PARTITIONED BY (DATE(ts))").hasMessageContaining("days(ts)");
    assertThatThrownBy(() -> writer(1).option("layout.zorderBy", "id").save(folder.toString()))
        .hasMessageContaining("TBLPROPERTIES");
  }

  @Test
  void aBuildersCallTakesEffectThoughItsResultIsDropped() {
    createTwoDays();
    db.run(
        "CREATE TABLE s USING delta PARTITIONED BY (_PARTITIONDATE) AS SELECT id + 10 id, _PARTITIONDATE FROM t");
    CopyBuilder copy = DeltaLayout.forName(db.spark(), "t").copyPartitionsFrom("s");
    copy.where("_PARTITIONDATE = '2024-03-02'");
    copy.execute();
    assertThat(db.rows(DAYS)).containsExactly("1 | 1", "12 | 2");

    RepartitionBuilder change =
        DeltaLayout.forName(db.spark(), "t").partitionedBy("years(_PARTITIONTIME)");
    change.force();
    assertThat(change.execute().version()).isPresent();
  }
}
