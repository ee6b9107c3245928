package io.deltalayout.spark.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shapes on which our rewrites once cost more than Delta's own. */
class NoWorseThanStockTest {
  private final Session db = Session.layout();

  @Test
  void upsertsLeaveNoPileOfFiles() {
    db.run(
        "CREATE TABLE t USING delta AS SELECT id, timestamp_seconds(1704067200 + id) ts FROM range(0, 8, 1, 8)");
    for (int rows = 16; rows <= 40; rows += 8) {
      db.run(
          "MERGE INTO t USING (SELECT id, timestamp_seconds(1704067200 + id) ts FROM range(%s)) n ON t.id = n.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
              .formatted(rows));
    }
    assertThat(Checks.files(db, "t")).hasSize(2);
    assertThat(db.rows("SELECT count(DISTINCT id), count(*) FROM t")).containsExactly("40 | 40");
  }

  @Test
  void anUpsertNeverBroadcastsTheTargetsKeysByAGuess() {
    db.run(
        "CREATE TABLE t USING delta AS SELECT id DIV 1000 a, id % 1000 b FROM range(0, 400000, 1, 2)",
        "CREATE TABLE s USING delta AS SELECT id a, id % 1000 b, md5(string(id)) pad FROM range(9000)",
        "SET spark.sql.autoBroadcastJoinThreshold = 200k");
    List<String> plans = Collections.synchronizedList(new ArrayList<>());
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            job.stageInfos()
                .foreach(
                    stage ->
                        stage.rddInfos().exists(rdd -> rdd.name().equals("FileByFile"))
                            && plans.add(job.properties().getProperty("spark.rdd.scope", "")));
          }
        };
    db.spark().sparkContext().addSparkListener(listener);
    db.run(
        "MERGE INTO t USING s ON t.a = s.a AND t.b = s.b WHEN MATCHED THEN UPDATE SET b = -1 WHEN NOT MATCHED THEN INSERT (a) VALUES (s.a)");
    Scala.unchecked(
        () -> {
          db.spark().sparkContext().listenerBus().waitUntilEmpty();
          return plans;
        });
    db.spark().sparkContext().removeSparkListener(listener);
    assertThat(plans).isNotEmpty().noneMatch(scope -> scope.contains("BroadcastExchange"));
  }

  @Test
  void autoCompactFollowsOurOwnWriter() {
    db.run(
        "SET spark.databricks.delta.autoCompact.minNumFiles = 3",
        "CREATE TABLE t USING delta AS SELECT id, md5(string(id)) v FROM range(0, 800, 1, 4)",
        "ALTER TABLE t SET TBLPROPERTIES (delta.autoOptimize.autoCompact = true)",
        "UPDATE t SET v = '' WHERE id % 100 = 0");
    assertThat(Checks.files(db, "t")).hasSize(1);
  }

  @Test
  void aMergeMayWidenTheTimeColumn() {
    Session.assumeSpark("4.0", "the widening of DATE");
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES (delta.enableTypeWidening = true, 'delta.feature.timestampNtz' = 'supported') AS SELECT id, date_add(DATE '2024-01-01', int(id)) d FROM range(0, 400, 1, 4)",
        "MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 5L id, TIMESTAMP_NTZ '2024-01-06 10:00:00' d) n ON t.id = n.id WHEN MATCHED THEN UPDATE SET *");
    assertThat(db.rows("SELECT string(d) FROM t WHERE id = 5"))
        .containsExactly("2024-01-06 10:00:00");
  }

  @Test
  void aWideNullStructAndLongArraysKeepTheirRowsAndSize() {
    db.run(
        "CREATE TABLE t USING delta AS SELECT id, from_json(string(NULL), concat('f', array_join(sequence(1, 200), ' BIGINT, f'), ' BIGINT')) s,"
            + " IF(id % 50 = 0, array_repeat(tinyint(id % 100), 4000), NULL) bytes FROM range(0, 60000, 1, 1)");
    long before = Checks.files(db, "t").get(0).bytes();
    db.run("DELETE FROM t WHERE id = 5");
    assertThat(Checks.files(db, "t").get(0).bytes()).isLessThan(before * 11 / 10);
    assertThat(db.rows("SELECT count(*), count(s), sum(size(nvl(bytes, array()))) FROM t"))
        .containsExactly("59999 | 0 | 4800000");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPlainOptimizeKeepsAStockZOrder(boolean isInTheLog) throws IOException {
    String rows =
        "SELECT id, timestamp_seconds(1704067200 + id * 100) ts, pmod(xxhash64(id), 1000) a FROM range(%s, %s, 1, 8)";
    db.run(
        "SET spark.deltalayout.clustering.enabled = false",
        "SET spark.databricks.delta.optimize.maxFileSize = 24000",
        "CREATE TABLE t USING delta TBLPROPERTIES (layout.timeColumn = 'ts') AS "
            + rows.formatted(0, 12000),
        "OPTIMIZE t ZORDER BY (a)",
        "SET spark.deltalayout.clustering.enabled = true",
        "DELETE FROM t WHERE a = 999");
    Set<String> zordered = Set.of(db.spark().table("t").inputFiles());
    db.run("INSERT INTO t " + rows.formatted(12000, 13000));
    if (!isInTheLog) {
      db.table("t").table().deltaLog().checkpoint();
      for (int version = 0; version < 3; version++) {
        Files.delete(
            Path.of(
                db.location("t"), "_delta_log", String.format(Locale.ROOT, "%020d.json", version)));
      }
    }
    db.run("OPTIMIZE t");
    assertThat(zordered).hasSizeGreaterThan(3);
    assertThat(db.spark().table("t").inputFiles())
        .containsAll(zordered)
        .hasSize(zordered.size() + 1);
  }
}
