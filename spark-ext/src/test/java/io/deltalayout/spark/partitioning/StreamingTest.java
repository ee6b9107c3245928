package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltalayout.spark.testing.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamingTest {
  private final Session db = Session.layout();

  @TempDir private Path folder;

  private DataStreamWriter<Row> writer(Dataset<Row> rows, String format) {
    return rows.writeStream()
        .format(format)
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", folder.resolve("checkpoint").toString());
  }

  @Test
  void eachBatchIsStampedOnceAcrossARestart() throws Exception {
    db.run(
        "CREATE TABLE source USING delta AS SELECT 1 id",
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (hours(_PARTITIONTIME))");
    writer(db.spark().readStream().table("source"), "delta").toTable("t").awaitTermination();

    // The batch reached the table but not the checkpoint, as after a crash.
    Files.delete(folder.resolve("checkpoint/commits/0"));
    Files.delete(folder.resolve("checkpoint/commits/.0.crc"));
    db.run("INSERT INTO source VALUES (2)");
    for (int restart = 0; restart < 2; restart++) {
      writer(db.spark().readStream().table("source"), "delta").toTable("t").awaitTermination();
    }

    assertThat(
            db.rows("SELECT id, _PARTITIONTIME BETWEEN now() - INTERVAL 2 HOURS AND now() FROM t"))
        .containsExactly("1 | true", "2 | true");
  }

  @Test
  void aReplayedBatchGetsItsOwnTimeAndNotTheRestarts() throws Exception {
    db.run(
        "CREATE TABLE source USING delta AS SELECT 1 id",
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (_PARTITIONDATE)");
    writer(db.spark().readStream().table("source"), "noop").start().awaitTermination();
    Path offsets = folder.resolve("checkpoint/offsets/0");
    Files.writeString(
        offsets,
        Files.readString(offsets)
            .replaceFirst("\"batchTimestampMs\":\\d+", "\"batchTimestampMs\":1709251200000"));
    for (String stale : List.of("offsets/.0.crc", "commits/0", "commits/.0.crc")) {
      Files.delete(folder.resolve("checkpoint").resolve(stale));
    }

    writer(db.spark().readStream().table("source"), "delta")
        .start(db.location("t"))
        .awaitTermination();

    assertThat(db.rows("SELECT * FROM `t$20240301`")).containsExactly("1");
  }

  @Test
  void aStreamReadsThePseudoColumnsAndCreatesItsTarget() throws Exception {
    db.run(
        "SET TIME ZONE 'Asia/Tokyo'",
        "CREATE TABLE source USING delta PARTITIONED BY (_PARTITIONDATE) AS SELECT id, date_add(DATE '2024-03-01', int(id)) _PARTITIONDATE FROM range(3)");
    String target = folder.resolve("target").toString();
    Dataset<Row> stream = db.spark().readStream().table("source");

    writer(
            stream.where("_PARTITIONTIME <= '2024-03-02'").select("id", "_PARTITIONDATE"),
            "delta-layout")
        .option("partitionBy", "days(_PARTITIONTIME)")
        .start(target)
        .awaitTermination();

    assertThat(stream.columns()).containsExactly("id");
    assertThat(db.spark().readStream().format("delta-layout").load(target).columns())
        .containsExactly("id");
    assertThat(db.rows("SELECT *, _PARTITIONDATE FROM delta.`%s`".formatted(target)))
        .containsExactly("0 | 2024-03-01", "1 | 2024-03-02");
    assertThatThrownBy(() -> db.spark().readStream().table("`source$20240301`"))
        .hasMessageContaining("whole");
  }
}
