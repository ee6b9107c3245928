package io.deltalayout.spark.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;

import io.delta.tables.DeltaTable;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.DataFile;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DmlLayoutTest {
  /** Six files, each shuffled within, so that no sort would find their order again. */
  private static final String ROWS =
      "SELECT id, timestamp_seconds(1704067200 + id * 60) ts, 0 v, pmod(xxhash64(id), 1000) a"
          + " FROM (SELECT id DIV 500 * 500 + pmod(id * 7, 500) id FROM range(0, 3000, 1, 6))";

  private static final String UPSERT =
      "MERGE INTO t USING (SELECT id * 100 + 2 id FROM range(32)) s ON t.id = s.id"
          + " WHEN MATCHED THEN UPDATE SET v = 2"
          + " WHEN NOT MATCHED THEN INSERT (id, ts) VALUES (s.id, TIMESTAMP'2025-01-01')";

  private final Session db = Session.layout();

  private void create(String properties) {
    db.run("CREATE TABLE t USING delta TBLPROPERTIES (" + properties + ") AS " + ROWS);
  }

  /** The ids in each file, in their order. */
  private Set<List<Long>> files() {
    return db
        .spark()
        .read()
        .parquet(db.spark().table("t").inputFiles())
        .groupBy("_metadata.file_path")
        .agg(functions.expr("array_sort(collect_list(struct(_metadata.row_index, id))).id"))
        .collectAsList()
        .stream()
        .map(file -> List.copyOf(file.<Long>getList(1)))
        .collect(Collectors.toSet());
  }

  private static Set<List<Long>> without(Set<List<Long>> files, LongPredicate gone) {
    return files.stream()
        .map(file -> file.stream().filter(id -> !gone.test(id)).toList())
        .collect(Collectors.toCollection(HashSet::new));
  }

  private List<DataFile> liveFiles() {
    return LiveFiles.list(db.spark(), db.table("t").snapshot(), List.of()).stream()
        .map(LiveFile::file)
        .toList();
  }

  @Test
  void rowsKeepTheirFilesOrderAndIdsAndNewRowsGetANewFile() {
    create("delta.enableChangeDataFeed = true, delta.enableRowTracking = true");
    db.run("SET spark.databricks.delta.optimizeWrite.enabled = true");
    String rowIds = "SELECT id, _metadata.row_id FROM t WHERE id < 3000 AND id % 100 <> 1";
    List<String> rowIdsBefore = db.rows(rowIds);
    Set<List<Long>> expected = without(files(), id -> id % 100 == 1);
    List<Long> ingested = liveFiles().stream().map(FileTags::firstIngestedMicros).toList();

    db.run("UPDATE t SET v = 1 WHERE id % 100 = 0", "DELETE FROM t WHERE id % 100 = 1", UPSERT);

    assertThat(files()).hasSize(7).containsAll(expected);
    assertThat(db.rows(rowIds)).isEqualTo(rowIdsBefore);
    assertThat(liveFiles()).map(FileTags::firstIngestedMicros).containsAll(ingested);
  }

  @Test
  void theJavaApiAndRepeatedMatchesKeepTheFilesToo() {
    create("delta.enableChangeDataFeed = true");
    Set<List<Long>> before = files();

    DeltaTable.forName(db.spark(), "t")
        .merge(db.sql("SELECT id DIV 2 * 100 k FROM range(60)"), "id = k")
        .whenMatched()
        .delete()
        .execute();

    assertThat(files()).isEqualTo(without(before, id -> id % 100 == 0));
  }

  @Test
  void aMergeInForeachBatchKeepsTheFiles(@TempDir Path checkpoint) throws Exception {
    create("layout.clustering = true");
    db.run("CREATE TABLE fixes USING delta AS SELECT id * 100 k FROM range(30)");
    Set<List<Long>> before = files();
    String table = db.location("t");
    VoidFunction2<Dataset<Row>, Long> merge =
        (batch, id) ->
            DeltaTable.forPath(batch.sparkSession(), table)
                .merge(batch, "id = k")
                .whenMatched()
                .updateExpr(Map.of("v", "1"))
                .execute();

    db.spark()
        .readStream()
        .table("fixes")
        .writeStream()
        .foreachBatch(merge)
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();

    assertThat(files()).isEqualTo(before);
    assertThat(db.rows("SELECT sum(v) FROM t")).containsExactly("30");
  }

  @Test
  void zOrderedFilesStayZOrdered() {
    create("layout.zorderBy = 'a, id', layout.targetFileSize = '12kb'");
    db.run("OPTIMIZE t");
    Set<List<Long>> expected = without(files(), id -> id % 100 == 1);

    db.run("UPDATE t SET v = 1 WHERE id % 100 = 0", "DELETE FROM t WHERE id % 100 = 1");

    assertThat(files()).hasSizeGreaterThan(2).isEqualTo(expected);
    assertThat(db.rows("DRY RUN OPTIMIZE t")).isEmpty();
  }

  @Test
  void aRowWhoseTimeLeavesItsFileMovesOut() {
    create("layout.clustering = true");
    Set<List<Long>> expected = without(files(), id -> id % 100 < 2);

    db.run(
        "UPDATE t SET ts = current_timestamp() WHERE id % 100 = 0",
        "MERGE INTO t USING (SELECT id * 100 + 1 k FROM range(30)) ON id = k"
            + " WHEN MATCHED THEN UPDATE SET ts = TIMESTAMP'2020-01-01'");

    assertThat(files()).hasSize(8).containsAll(expected);
    assertThat(db.rows("SELECT count(*), count(DISTINCT ts) FROM t"))
        .containsExactly("3000 | 2942");
  }

  @Test
  void rowsWithARandomTimeAreComputedOnlyOnce() {
    create("layout.clustering = true");
    Set<List<Long>> before = files();

    db.run(
        "MERGE INTO t USING (SELECT * FROM range(3000)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET ts = IF(rand() < 0.5, ts, TIMESTAMP'2020-01-01')");

    assertThat(files()).isEqualTo(before);
  }

  @Test
  void deletionVectorsAndTheirPurgeLeaveFilesNarrow() {
    create("delta.enableDeletionVectors = true");
    Set<List<Long>> untouched = without(files(), id -> id % 4 > 0);

    db.run("UPDATE t SET v = 1 WHERE id % 4 > 0", "REORG TABLE t APPLY (PURGE)");

    assertThat(liveFiles()).allMatch(file -> file.deletedRows() == 0);
    assertThat(files())
        .containsAll(untouched)
        .allMatch(file -> Collections.max(file) - Collections.min(file) < 1500);
  }

  @Test
  void timePartitionedTablesKeepTheirFilesToo() {
    db.run("CREATE TABLE t USING delta PARTITIONED BY (months(ts)) AS " + ROWS);
    Set<List<Long>> expected = without(files(), id -> id % 100 == 1);

    db.run("UPDATE t SET v = 1 WHERE id % 100 = 0", "DELETE FROM t WHERE id % 100 = 1", UPSERT);

    assertThat(files()).hasSize(7).containsAll(expected);
  }

  @Test
  void aRewrittenFileHasTheStatisticsThatDeltaGivesIt() {
    db.run(
        """
    CREATE TABLE t USING delta AS SELECT id, int(nullif(id, 3)) i, tinyint(-id) b, id % 2 = 0 flag,
      IF(id = 1, double('NaN'), -id / 3) d, float(id / 7) f, CAST(id / 3 AS DECIMAL(30, 4)) m,
      date_add(DATE'1500-01-01', int(id)) day, timestamp_micros(id * 1001 - 3000) ts,
      CAST(timestamp_micros(id) AS TIMESTAMP_NTZ) ntz, repeat(elt(int(id % 3) + 1, 'é', 'я', ''), 40) s,
      string(NULL) none, IF(id > 2, struct(id x, struct(string(id) z) y), NULL) nested,
      IF(id = 0, NULL, array(id)) list, binary('x') bytes FROM range(0, 9, 1, 1)""");
    DataFile written = liveFiles().get(0);

    db.run("UPDATE t SET id = id + 0");

    assertThat(liveFiles())
        .singleElement()
        .matches(file -> !file.path().equals(written.path()))
        .extracting(DataFile::stats)
        .isEqualTo(written.stats());
  }

  @Test
  void takesOddFolderNamesAndAConditionThatSparkKnowsToBeTrue() {
    db.run(
        "CREATE TABLE t (id INT NOT NULL, p STRING) USING delta PARTITIONED BY (p)",
        "INSERT INTO t VALUES (1, 'a %2F/b:+?#'), (2, NULL)",
        "UPDATE t SET id = id + 1 WHERE id > 0");
    assertThat(db.rows("SELECT * FROM t")).containsExactly("2 | a %2F/b:+?#", "3 | NULL");

    db.run("DELETE FROM t WHERE id IS NOT NULL");
    assertThat(db.rows("SELECT * FROM t")).isEmpty();
  }

  @Test
  void optimizeWriteMergesNeighbours() {
    db.run(
        "SET spark.databricks.delta.optimizeWrite.binSize = 1",
        "CREATE TABLE t USING delta TBLPROPERTIES (delta.autoOptimize.optimizeWrite = true) AS"
            + " SELECT id, sha2(string(id), 256) pad FROM range(0, 48000, 1, 24)");

    assertThat(
            db.rows("SELECT max(id) - min(id) + 1 = count(*) FROM t GROUP BY _metadata.file_path"))
        .hasSizeBetween(2, 8)
        .containsOnly("true");
  }

  @Test
  void aTableOrSessionThatOptsOutGetsStockLayout() {
    create("layout.clustering = false");
    db.run("UPDATE t SET v = 1");
    assertThat(files()).hasSize(2);

    db.run("DROP TABLE t", "SET spark.deltalayout.clustering.enabled = false");
    create("layout.clustering = true");
    db.run("UPDATE t SET v = 1");
    assertThat(files()).hasSize(2);
  }
}
