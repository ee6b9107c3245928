package io.deltalayout.spark;

import static io.deltalayout.spark.ops.repartition.RepartitionResult.Treatment.REUSE;
import static io.deltalayout.spark.ops.repartition.RepartitionResult.Treatment.REWRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.repartition.ChangePartitioning;
import io.deltalayout.spark.internal.repartition.RepartitionRequest;
import io.deltalayout.spark.ops.repartition.RepartitionResult;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.spark.testing.SharedData;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.FileAction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.collection.immutable.Seq;

class RepartitionTest {
  /** Six days of January and February, a row every six hours. */
  private static final String ROWS =
      "SELECT id, timestamp_seconds(1706486400 + id * 21600) ts,"
          + " date_add(DATE '2024-01-29', int(id / 4)) day, elt(1 + int(id % 3), 'a', 'b/ c', NULL) k"
          + " FROM range(0, 24, 1, 1)";

  /** Delta 3.3 leaves partition columns out of its files. */
  private static final String WHEN_A_COLUMN_GOES = Session.IS_SPARK_3 ? "rewrite" : "reuse";

  private final Session db = Session.layout();

  private void create(String partitioning, String properties) {
    db.run(
        "CREATE TABLE t USING delta %s TBLPROPERTIES ('note' = 'kept'%s) AS %s"
            .formatted(
                partitioning.isEmpty() ? "" : "PARTITIONED BY (" + partitioning + ")",
                properties,
                ROWS));
  }

  /** Returns the steps, having checked that one commit was made and stock Delta reads the same. */
  private List<String> alter(String change) {
    String query = "SELECT id, unix_seconds(ts), day, k FROM " + db.path("t");
    List<String> before = db.rows(query);
    long version = db.version("t");
    List<String> steps =
        Session.rows(db.sql("ALTER TABLE t " + change).select("step", "removed_files"));
    assertThat(db.version("t")).isEqualTo(version + 1);
    assertThat(Session.stock().rows(query)).isEqualTo(before);
    return steps;
  }

  private List<String> partitions() {
    return db.rows("SELECT partition_id, total_rows FROM layout_partitions('t')");
  }

  private void assertRefused(String change, String... words) {
    long version = db.version("t");
    db.assertRefuses("ALTER TABLE t " + change)
        .isInstanceOf(LayoutException.class)
        .hasMessageContainingAll(words);
    assertThat(db.version("t")).isEqualTo(version);
  }

  @Test
  void reusesFilesThatHoldTheirPartitionValuesAndStillSkipsByThem() {
    Session.assumeSpark("4.0", "partition values in data files");
    create("day, k", "");
    String id = db.table("t").snapshot().metadata().id();
    assertThat(db.rows("DRY RUN ALTER TABLE t NOT PARTITIONED"))
        .singleElement()
        .asString()
        .matches("reuse \\| 18 \\| \\d+ \\| 0 \\| NULL.*");
    assertThat(alter("NOT PARTITIONED")).containsExactly("reuse | 18");
    assertThat(partitions()).containsExactly("NULL | 24");
    assertThat(db.sql("SELECT * FROM t WHERE day = '2024-01-30' AND k = 'b/ c'").inputFiles())
        .hasSize(1);
    assertThat(db.table("t").snapshot().metadata().id()).isEqualTo(id);
    assertThat(db.rows("SHOW TBLPROPERTIES t")).contains("note | kept");
    assertThat(db.rows("SELECT id FROM t WHERE k IS NULL AND day = '2024-01-30'"))
        .containsExactly("5");
  }

  @Test
  void rewritesFilesThatLackThem() {
    create("day", Session.IS_SPARK_3 ? "" : ", 'delta.writePartitionColumnsToParquet' = 'false'");
    assertThat(alter("PARTITIONED BY (K)")).containsExactly("rewrite | 6");
    assertThat(partitions()).containsExactly("k=__NULL__ | 8", "k=a | 8", "k=b/ c | 8");
    assertThat(alter("NOT PARTITIONED")).containsExactly("rewrite | 3");
  }

  @Test
  void stockRestoreUndoesIt() {
    create("day", "");
    List<String> rows = db.rows("SELECT * FROM t");
    assertThat(alter("PARTITIONED BY (months(ts))")).containsExactly(WHEN_A_COLUMN_GOES + " | 6");
    assertThat(db.rows("SELECT * FROM t")).isEqualTo(rows);
    Session.stock().run("RESTORE TABLE %s TO VERSION AS OF 0".formatted(db.path("t")));
    assertThat(db.rows("SELECT * FROM t")).isEqualTo(rows);
  }

  @Test
  void entersAndLeavesAColumnsTimeInAnyZone() {
    create("", "");
    db.run("SET TIME ZONE 'America/Los_Angeles'", "INSERT INTO t VALUES (24, NULL, NULL, 'a')");
    assertThat(alter("PARTITIONED BY (months(TS))")).containsExactly("reuse | 1", "rewrite | 1");
    assertThat(partitions()).containsExactly("202401 | 12", "202402 | 12", "__NULL__ | 1");
    Session.stock()
        .run(
            "INSERT INTO %s (id, ts) VALUES (25, TIMESTAMP '2024-03-01 00:00:00Z')"
                .formatted(db.path("t")));
    assertThat(db.rows("SELECT id FROM `t$202403`")).containsExactly("25");
    alter("NOT PARTITIONED");
    assertThat(Session.stock().sql("SELECT * FROM " + db.path("t")).columns())
        .containsExactly("id", "ts", "day", "k");
  }

  @Test
  void entersIngestionTimeFromAColumnAndKeepsItOnLeaving() {
    create("", "");
    alter("PARTITIONED BY (_PARTITIONDATE) FROM ts");
    assertThat(db.rows("SELECT count(*) FROM t WHERE _PARTITIONDATE = day")).containsExactly("24");
    assertRefused("PARTITIONED BY (months(_PARTITIONTIME))", "FORCE", "coarsen");
    assertRefused("PARTITIONED BY (days(ts))", "FORCE", "ingestion times");
    alter("NOT PARTITIONED");
    assertThat(db.rows("SELECT count(*) FROM t WHERE layout_date = day")).containsExactly("24");
    alter("PARTITIONED BY (days(_PARTITIONTIME)) FROM layout_date");
    assertThat(alter("PARTITIONED BY (months(_PARTITIONTIME)) FORCE")).containsExactly("reuse | 6");
    assertThat(partitions()).containsExactly("202401 | 12", "202402 | 12");
  }

  @Test
  void takesIngestionTimeFromWhenTheFileArrived() {
    create("", "");
    db.run("INSERT INTO t VALUES (24, NULL, NULL, 'a')");
    List<String> arrivals =
        db.rows("SELECT id, date_trunc('hour', _metadata.file_modification_time) FROM t");
    assertThat(alter("PARTITIONED BY (hours(_PARTITIONTIME), k)"))
        .containsExactly("reuse | 1", "rewrite | 1");
    assertThat(db.rows("SELECT id, _PARTITIONTIME FROM t")).isEqualTo(arrivals);
  }

  @ParameterizedTest
  @ValueSource(strings = {"name", "id"})
  void keepsRowIdsAndDeletionsAndAddsNothingToTheChangeFeed(String mapping) {
    create(
        "k",
        ", 'delta.columnMapping.mode' = '%s', 'delta.enableRowTracking' = 'true', 'delta.enableDeletionVectors' = 'true'"
            .formatted(mapping));
    db.run(
        "ALTER TABLE t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')",
        "INSERT INTO t SELECT id + 24, ts, day, 'z' FROM t WHERE id < 3",
        "DELETE FROM t WHERE id IN (3, 25)");
    String tracking = "SELECT id, _metadata.row_id, _metadata.row_commit_version FROM t";
    List<String> before = db.rows(tracking);
    assertThat(alter("PARTITIONED BY (days(ts)) FORCE")).hasSize(2).contains("rewrite | 3");
    alter("PARTITIONED BY (years(ts)) FORCE");
    assertThat(db.rows(tracking)).isEqualTo(before);
    assertThat(db.rows("SELECT count(*) FROM table_changes('t', 4)")).containsExactly("0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delta-golden/data-reader-partition-values",
        "delta-golden/dv-with-columnmapping",
        "delta-golden/kernel-timestamp-PST",
        "delta-golden/deltatbl-special-chars-in-partition-column",
        "delta-spark/delta-0.1.0",
        "dat/multi_partitioned"
      })
  void unpartitionsOtherWritersTables(String name, @TempDir Path folder) throws IOException {
    String table = "delta." + SqlText.identifier(SharedData.copyOfTable(name, folder).toString());
    String query = "SELECT to_json(struct(*)) FROM " + table;
    List<String> rows = Session.stock().rows(query);
    db.run("ALTER TABLE " + table + " NOT PARTITIONED FORCE");
    assertThat(db.table(table).snapshot().metadata().partitionColumns().isEmpty()).isTrue();
    assertThat(Session.stock().rows(query)).isEqualTo(rows);
  }

  @Test
  void conflictsWithAnyWriteInEitherOrder() {
    create("day", "");
    ChangePartitioning late =
        ChangePartitioning.prepare(db.table("t"), RepartitionRequest.NOT_PARTITIONED);
    db.run("INSERT INTO t VALUES (24, NULL, DATE '2030-01-01', 'a')");
    assertThatThrownBy(late::run).isInstanceOf(java.util.ConcurrentModificationException.class);

    OptimisticTransaction writer = db.table("t").startTransaction();
    Seq<FileAction> written = writer.writeFiles(db.sql(ROWS));
    alter("NOT PARTITIONED");
    assertThatThrownBy(
            () ->
                writer.commit(
                    Scala.seq(Scala.list(written)), DeltaOperations.ManualUpdate$.MODULE$))
        .isInstanceOf(java.util.ConcurrentModificationException.class);
    assertThat(partitions()).containsExactly("NULL | 25");
  }

  @Test
  void needsForceAfterPartitionOverwrites() {
    create("day", "");
    db.run("INSERT OVERWRITE t PARTITION (day = '2024-01-29') VALUES (0, NULL, 'a')");
    assertRefused("NOT PARTITIONED", "FORCE", "version 1 overwrote partitions", "the whole table");
    alter("PARTITIONED BY (months(day)) FORCE");
    alter("NOT PARTITIONED");
  }

  @Test
  void refusesWhatWouldChangeARowOrCannotBe() {
    create("day", ", 'layout.maxPartitions' = '7'");
    db.run("INSERT INTO t VALUES (24, NULL, NULL, '')");
    assertRefused("PARTITIONED BY (k)", "k holds an empty string");
    assertRefused("PARTITIONED BY (days(_PARTITIONTIME)) FROM ts", "ts is NULL");
    assertRefused("PARTITIONED BY (id)", "25 partitions", "layout.maxPartitions");
    assertRefused("PARTITIONED BY (nope)", "no top-level column nope");
    assertRefused("PARTITIONED BY (k, K)", "twice");
    assertRefused("PARTITIONED BY (id, ts, day, k)", "no column");
    assertRefused("PARTITIONED BY (k, days(ts))", "before any other");
    assertRefused("PARTITIONED BY (bucket(4, id))", "hours, days");
    assertRefused("PARTITIONED BY (days(id))", "BIGINT");
    assertRefused("PARTITIONED BY (k) FROM ts", "_PARTITIONTIME");
    db.assertRefuses("ALTER TABLE `t$20240129` NOT PARTITIONED")
        .isInstanceOf(LayoutException.class);
    db.run("ALTER TABLE t SET TBLPROPERTIES ('layout.partitionExpiration' = '9 days')");
    assertRefused("NOT PARTITIONED FORCE", "layout.partitionExpiration", "unset");
  }

  @Test
  void refusesToMergeTheTwoHoursThatAClockRepeats() {
    db.run(
        "SET TIME ZONE 'America/New_York'",
        "CREATE TABLE t USING delta AS SELECT id, timestamp_seconds(1730610000 + id * 3600) ts FROM range(2)");
    assertRefused(
        "PARTITIONED BY (ts)", Session.IS_SPARK_3 ? "would shift" : "repeats", "America/New_York");
  }

  @Test
  void theBuilderDoesTheSameAndARepeatCommitsNothing() {
    create("", ", 'delta.appendOnly' = 'true'");
    RepartitionBuilder builder =
        DeltaLayout.forName(db.spark(), "t").partitionedBy("days(_PARTITIONTIME)");
    assertThat(builder.from("day").dryRun().steps())
        .map(RepartitionResult.Step::treatment)
        .containsExactly(REWRITE);
    assertThat(builder.from("day").execute().version()).hasValue(1);
    assertThat(
            DeltaLayout.forName(db.spark(), "t")
                .partitionedBy("days(_PARTITIONTIME)")
                .execute()
                .version())
        .isEmpty();
    assertThat(
            DeltaLayout.forName(db.spark(), "t")
                .partitionedBy("years(_PARTITIONTIME)")
                .force()
                .execute()
                .steps())
        .map(RepartitionResult.Step::treatment)
        .containsExactly(REUSE);
  }
}
