package io.deltalayout.spark.internal.optimize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptimizeTest {
  private static final String EVENTS =
      "SELECT id, timestamp_seconds(1704067200 + id * 100) ts, pmod(xxhash64(id), 1000) a, hex(xxhash64(id, 1)) pad";

  private final Session db = Session.layout();

  private void createEvents(String properties, int rows, int files) {
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES (%s) AS %s FROM range(0, %s, 1, %s)"
            .formatted(properties, EVENTS, rows, files));
  }

  private void assertRowsInIdOrder() {
    for (DataFile file : Checks.files(db, "t")) {
      Dataset<Row> rows = db.spark().read().parquet(db.location("t") + "/" + file.path());
      assertThat(rows.select("id").as(Encoders.LONG()).collectAsList()).isSorted();
    }
  }

  private String maxDepth(String column) {
    return db.rows("SELECT max_depth FROM layout_clustering('t', '%s')".formatted(column)).get(0);
  }

  @Test
  void stitchesNeighboursAndAnswersAsStockDoes() {
    createEvents("'layout.targetFileSize' = '3mb'", 160_000, 4);
    List<Row> planned = db.sql("DRY RUN OPTIMIZE t").collectAsList();
    assertThat(db.version("t")).isZero();

    Row result = db.sql("OPTIMIZE t").first();
    assertThat(db.rows("SELECT count(*), sum(hash(*)) FROM t"))
        .isEqualTo(db.rows("SELECT count(*), sum(hash(*)) FROM t VERSION AS OF 0"));

    assertThat(planned)
        .map(row -> row.getAs("action") + " " + row.getAs("input_files"))
        .containsExactly("merge 2", "merge 2");
    assertThat(Checks.methods(db, "t")).containsExactly("Stitched");
    assertThat(result.getStruct(1).<Long>getAs("numFilesRemoved")).isEqualTo(4);
    db.run("OPTIMIZE t");
    assertThat(db.version("t")).isEqualTo(1);
    assertRowsInIdOrder();
    Checks.statisticsAreRight(db, "t");
    assertThat(db.rows("SELECT count(*), sum(id) FROM t WHERE id BETWEEN 70000 AND 70001"))
        .containsExactly("2 | 140001");
    assertThat(result.schema()).isEqualTo(Session.stock().sql("OPTIMIZE " + db.path("t")).schema());
  }

  @Test
  void decodesTinyFilesInOrderAndChangesNoData() {
    createEvents("'delta.enableChangeDataFeed' = true", 300, 12);

    Checks.keepsRows(db, "t", "OPTIMIZE t");

    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
    assertThat(Checks.files(db, "t")).hasSize(1);
    assertRowsInIdOrder();
    assertThat(db.rows("SELECT * FROM table_changes('t', 1)")).isEmpty();
  }

  @Test
  void dropsDeletedRowsWithoutAShuffle() {
    createEvents("'delta.enableDeletionVectors' = true", 6000, 3);
    for (String statement : List.of("OPTIMIZE t", "OPTIMIZE t ZORDER BY (a)")) {
      db.run("DELETE FROM t WHERE pmod(xxhash64(id, '%s'), 3) = 0".formatted(statement));

      Checks.keepsRows(db, "t", statement);

      assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
      assertThat(Checks.files(db, "t")).singleElement().matches(file -> file.deletedRows() == 0);
    }
    Checks.statisticsAreRight(db, "t");
  }

  @Test
  void purgesDeletedRowsInOrderAndKeepsRowIds() {
    createEvents("'delta.enableDeletionVectors' = true, 'delta.enableRowTracking' = true", 600, 6);
    db.run("DELETE FROM t WHERE id % 3 = 0");
    String tracked = "SELECT *, _metadata.row_id, _metadata.row_commit_version FROM t";
    List<String> before = db.rows(tracked);

    db.run("OPTIMIZE t");
    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
    assertRowsInIdOrder();
    db.run("OPTIMIZE t ZORDER BY (a)");

    assertThat(db.rows(tracked)).isEqualTo(before);
    assertThat(Checks.files(db, "t")).singleElement().matches(file -> file.deletedRows() == 0);
  }

  @Test
  void followsAMappedSchemaThroughItsChanges() {
    createEvents("'delta.columnMapping.mode' = 'name', 'layout.targetFileSize' = '16kb'", 2000, 2);
    db.run("ALTER TABLE t ADD COLUMN extra STRUCT<x: INT>");
    Checks.keepsRows(db, "t", "OPTIMIZE t ZORDER BY (a, extra.x)");
    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
    Checks.statisticsAreRight(db, "t");

    db.run("ALTER TABLE t RENAME COLUMN a TO `b c`");
    assertThat(db.rows("DRY RUN OPTIMIZE t ZORDER BY (extra.x, `B C`)")).isEmpty();

    db.run("ALTER TABLE t DROP COLUMN pad", "INSERT INTO t VALUES (-1, NULL, 5, struct(1))");
    Checks.keepsRows(db, "t", "OPTIMIZE t FULL ZORDER BY (`b c`)");
    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
  }

  @Test
  void putsStrayRowsBackByTime() {
    createEvents("'layout.targetFileSize' = '32kb'", 8000, 8);
    db.run("INSERT INTO t %s FROM range(1, 8000, 8, 1)".formatted(EVENTS));
    assertThat(maxDepth("ts")).isEqualTo("2");

    Checks.keepsRows(db, "t", "OPTIMIZE t");

    assertThat(
            db.rows("SELECT column_name, max_depth, clustering_ratio FROM layout_clustering('t')"))
        .containsExactly("ts | 1 | 1.0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1gb", "0"})
  void oneColumnLeavesNoOverlapDespiteSkewNullsAndLongPrefixes(String taskMemory) {
    db.run(
        "SET spark.deltalayout.optimize.taskMemory = " + taskMemory,
        "SET spark.databricks.io.skipping.stringPrefixLength = 80",
        "CREATE TABLE t USING delta TBLPROPERTIES ('layout.targetFileSize' = '32kb') AS SELECT id,"
            + " CASE pmod(id, 5) WHEN 0 THEN NULL WHEN 1 THEN repeat('x', 50) ELSE concat(repeat('x', 50), hex(xxhash64(id))) END k"
            + " FROM range(0, 12000, 1, 3)");

    Checks.keepsRows(db, "t", "OPTIMIZE t ZORDER BY (k)");

    assertThat(Checks.methods(db, "t"))
        .containsExactly(taskMemory.equals("0") ? "Rewritten" : "Reordered");
    assertThat(Checks.files(db, "t")).hasSizeBetween(5, 12);
    assertThat(maxDepth("k")).isEqualTo("1");
  }

  @Test
  @Tag("slow")
  void columnsLargerThanTheTasksMemoryGiveTheSameFilesInSeveralPasses() {
    // The long values of `text` gather at one end of the curve, in more room than a pass has.
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES (layout.targetFileSize = '400kb', delta.enableDeletionVectors = true) AS"
            + " SELECT id, hex(xxhash64(id)) k, int(id % 1000) n, if(id % 1000 < 300, rpad(string(id), 180, '.'), if(id % 3 = 0, NULL, string(id))) text,"
            + " if(id % 7 = 0, NULL, array_repeat(if(id % 5 = 0, NULL, string(id % 50)), int(id % 3))) list FROM range(0, 400000, 1, 20)",
        "DELETE FROM t WHERE id % 97 = 0");
    String rows = "SELECT count(*), sum(hash(*)) FROM t";
    String files =
        "SELECT count(*), sum(hash(_metadata.row_index, *)) FROM t GROUP BY _metadata.file_name";
    List<String> before = db.rows(rows);
    db.run("OPTIMIZE t ZORDER BY (n, k)");
    List<String> inOnePass = db.rows(files);

    db.run(
        "RESTORE t VERSION AS OF 1",
        "SET spark.deltalayout.optimize.taskMemory = 25mb",
        "OPTIMIZE t ZORDER BY (n, k)");

    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
    assertThat(db.rows(rows)).isEqualTo(before);
    assertThat(db.rows(files)).hasSizeGreaterThan(4).isEqualTo(inOnePass);
  }

  @Test
  void pagesSkipByTimeAndByTheOtherColumn() {
    createEvents("'layout.zorderBy' = 'ts, a'", 100_000, 2);

    db.run("OPTIMIZE t");

    assertThat(Checks.files(db, "t")).hasSize(1);
    for (String filter : List.of("a = 7", "ts BETWEEN '2024-02-01' AND '2024-02-02'")) {
      Dataset<Row> query = db.sql("SELECT * FROM t WHERE " + filter);
      List<String> found = Session.rows(query);
      SparkPlan scan = query.queryExecution().executedPlan().collectLeaves().head();
      assertThat(scan.metrics().apply("numOutputRows").value()).as(filter).isLessThan(35_000);
      assertThat(found).isEqualTo(db.rows("SELECT * FROM t VERSION AS OF 0 WHERE " + filter));
    }
  }

  @Test
  void aDecoratorSelectsOnePartitionWithOrWithoutOurClustering() {
    db.run("CREATE TABLE t (id BIGINT) USING delta PARTITIONED BY (days(_PARTITIONTIME))");
    db.run(
        "INSERT INTO t (id, _PARTITIONDATE) SELECT id, DATE'2024-03-01' + int(id % 3) FROM range(0, 12, 1, 2)");
    String counts = "SELECT partition_id, total_files FROM layout_partitions('t')";

    Checks.keepsRows(db, "t", "OPTIMIZE `t$20240301`");
    assertThat(db.rows(counts)).containsExactly("20240301 | 1", "20240302 | 2", "20240303 | 2");

    db.run("SET spark.deltalayout.clustering.enabled = false", "OPTIMIZE `t$20240303`");
    assertThat(db.rows(counts)).containsExactly("20240301 | 1", "20240302 | 2", "20240303 | 1");
    assertThat(Checks.files(db, "t")).filteredOn(file -> !file.tags().isEmpty()).hasSize(1);
  }

  @Test
  void carriesPartitionValuesOverUnchanged() {
    db.run(
        "SET spark.deltalayout.optimize.taskMemory = 0",
        "CREATE TABLE t USING delta PARTITIONED BY (at, s) AS SELECT id, timestamp_seconds(1730622600 + id % 2 * 3600) at, 'a b/%' s FROM range(0, 8, 1, 2)",
        "SET TIME ZONE 'America/Los_Angeles'");
    Checks.keepsRows(db, "t", "OPTIMIZE t");
    assertThat(Checks.files(db, "t")).hasSize(2);

    db.run("RESET spark.deltalayout.optimize.taskMemory");
    Checks.keepsRows(db, "t", "OPTIMIZE t ZORDER BY (id)");
    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
  }

  @Test
  void yieldsToADeleteAndIgnoresAnAppend() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT id, id % 2 p FROM range(0, 8, 1, 2)");
    Optimize planned = Optimize.prepare(db.table("t"), OptimizeRequest.DEFAULT);
    db.run(
        "DELETE FROM t WHERE id = 2",
        "ALTER TABLE t ADD COLUMN c INT",
        "INSERT INTO t VALUES (9, 1, 1)");

    OptimizeOutcome outcome = planned.run();

    assertThat(outcome.yieldedGroups()).isEqualTo(1);
    assertThat(outcome.added()).map(DataFile::partition).containsExactly(PartitionKey.of("1"));
    assertThat(db.rows("SELECT id FROM t")).containsExactly("0", "1", "3", "4", "5", "6", "7", "9");
  }

  @Test
  void aFailureKeepsTheBatchesBeforeItAndLosesNoRow() throws IOException {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT id, id div 4 p FROM range(0, 8, 1, 4)");
    db.run(
        "SET spark.databricks.delta.optimize.batchSize = 1",
        "SET spark.sql.files.ignoreMissingFiles = true");
    RewriteGroup last =
        Optimize.prepare(db.table("t"), OptimizeRequest.DEFAULT).plan().groups().get(1);
    Files.delete(Path.of(db.location("t"), last.files().get(0).path()));

    db.assertRefuses("OPTIMIZE t").hasStackTraceContaining("FileNotFoundException");
    db.run("SET spark.deltalayout.optimize.taskMemory = 0");
    db.assertRefuses("OPTIMIZE t").hasStackTraceContaining("FileNotFoundException");

    assertThat(Checks.files(db, "t")).hasSize(3).containsAll(last.files());
  }

  @Test
  void isCancelledWithItsJobGroup() throws Exception {
    createEvents("'a' = 'b'", 100, 2);
    SparkContext context = db.spark().sparkContext();
    Optimize planned = Optimize.prepare(db.table("t"), OptimizeRequest.DEFAULT);
    assumeFalse(Session.IS_SPARK_3, "Spark 3.5 cannot cancel a job before it starts");
    MethodUtils.invokeMethod(context, "cancelJobGroupAndFutureJobs", "cancelled optimize");
    context.setJobGroup("cancelled optimize", "the caller's label", false);
    try {
      assertThatThrownBy(planned::run).hasMessageContaining("cancelled");
      assertThat(context.getLocalProperty("spark.job.description")).isEqualTo("the caller's label");
    } finally {
      context.clearJobGroup();
    }
    assertThat(db.version("t")).isZero();
  }

  @Test
  void servesDeltaTableAndLeavesOtherTablesToDelta() {
    createEvents("'a' = 'b'", 100, 2);
    io.delta.tables.DeltaTable.forName(db.spark(), "t").optimize().executeZOrderBy("a").collect();
    assertThat(Checks.files(db, "t")).singleElement().matches(FileTags::isZOrdered);

    db.run(
        "ALTER TABLE t SET TBLPROPERTIES ('layout.clustering' = false)",
        "OPTIMIZE t ZORDER BY (a)");
    assertThat(Checks.files(db, "t")).singleElement().matches(file -> file.tags().isEmpty());
    db.assertRefuses("DRY RUN OPTIMIZE t").hasMessageContaining("left to Delta");
  }

  @Test
  void refusesWhatItCannotDo() {
    db.run(
        "CREATE TABLE t (id INT, far INT, p INT) USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.dataSkippingNumIndexedCols' = 1)");

    db.assertRefuses("OPTIMIZE t ZORDER BY (p)").hasMessageContaining("partition column");
    db.assertRefuses("OPTIMIZE t ZORDER BY (nope)").hasMessageContaining("no such column");
    db.assertRefuses("OPTIMIZE t ZORDER BY (far)").hasMessageContaining("no statistics");
    db.assertRefuses("OPTIMIZE t WHERE id > 1").hasMessageContaining("id is neither");
    db.assertRefuses("SELECT * FROM layout_clustering('t', 'nope')")
        .hasMessageContaining("Cannot measure nope");
    db.run("SET spark.deltalayout.optimize.budget = lots");
    db.assertRefuses("OPTIMIZE t").hasMessageContaining("expected a size");
  }
}
