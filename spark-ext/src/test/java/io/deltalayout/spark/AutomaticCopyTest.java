package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.SqlText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each insert runs on two equal tables, through our extension and through stock Delta. */
class AutomaticCopyTest {
  private static final Session DB = Session.layout();
  private static final Session STOCK = Session.stock();
  private static String source;

  @TempDir Path folder;
  private String ours;
  private String stocks;

  @BeforeAll
  static void createTables() {
    DB.run(
        "CREATE TABLE s (a INT, b INT, p INT) USING delta PARTITIONED BY (p)",
        "INSERT INTO s VALUES (10, 11, 1), (30, 31, 3), (40, 41, NULL)",
        "CREATE TABLE t (a INT, b INT, p INT) USING delta PARTITIONED BY (p)",
        "INSERT INTO t VALUES (1, 1, 1), (2, 2, 2), (4, 4, NULL)");
    source = DB.path("s");
  }

  @BeforeEach
  void copyTheTarget() throws IOException {
    ours = folder.resolve("ours").toString();
    stocks = folder.resolve("stocks").toString();
    for (String copy : List.of(ours, stocks)) {
      FileUtils.copyDirectory(new File(DB.location("t")), new File(copy));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | INSERT INTO $t SELECT * FROM $s
          true  | INSERT INTO $t BY NAME SELECT p, b, a FROM (SELECT * FROM $s) x WHERE p BETWEEN 2 AND 3
          true  | INSERT OVERWRITE $t SELECT * FROM $s WHERE p = 1
          true  | INSERT OVERWRITE $t PARTITION (p = 1) SELECT a, b FROM $s WHERE p = 1
          true  | INSERT INTO $t REPLACE WHERE p <= 2 SELECT * FROM $s VERSION AS OF 1 WHERE p = 1
          false | INSERT INTO $t SELECT b, a, p FROM $s
          false | INSERT INTO $t SELECT * FROM $s WHERE a > 10
          false | INSERT INTO $t SELECT a, CAST(b AS BOOLEAN), p FROM $s
          false | INSERT INTO $t REPLACE WHERE a > 1 SELECT * FROM $s
          """)
  void sqlGivesWhatDeltaGives(boolean copied, String insert) {
    assertSame(
        copied, (spark, path) -> spark.sql(insert.replace("$s", source).replace("$t", name(path))));
  }

  @Test
  void aDynamicOverwriteKeepsOtherPartitions() {
    assertSame(
        true,
        (spark, path) ->
            writer(spark).mode("overwrite").option("partitionOverwriteMode", "dynamic").save(path));
    assertSame(
        true,
        (spark, path) -> {
          spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
          spark.sql("INSERT OVERWRITE %s TABLE %s".formatted(name(path), source));
          spark.conf().unset("spark.sql.sources.partitionOverwriteMode");
        });
    assertThat(STOCK.rows("SELECT a FROM " + name(ours))).containsExactly("10", "2", "30", "40");
  }

  @Test
  void aWritersOptionsHold() {
    BiConsumer<SparkSession, String> write =
        (spark, path) ->
            writer(spark)
                .mode("overwrite")
                .partitionBy("p")
                .option("replaceWhere", "p IS NULL OR p <> 2")
                .option("userMetadata", "nightly")
                .option("txnAppId", "job")
                .option("txnVersion", 1)
                .save(path);

    assertSame(true, write.andThen(write));
    assertSame(
        false,
        (spark, path) -> writer(spark).mode("append").option("compression", "gzip").save(path));
  }

  @Test
  void deltaRefusesWhatItWouldRefuse() {
    String target = name(ours);
    DB.assertRefuses("INSERT INTO " + target + " REPLACE WHERE p = 1 SELECT * FROM s")
        .hasMessageContaining("DELTA_REPLACE_WHERE_MISMATCH");
    DB.run("ALTER TABLE " + target + " ADD CONSTRAINT small CHECK (a < 20)");
    DB.assertRefuses("INSERT INTO " + target + " SELECT * FROM s")
        .hasMessageContaining("DELTA_VIOLATE_CONSTRAINT");
  }

  @Test
  void explainShowsTheCopyUnlessItIsTurnedOff() {
    String explain = "EXPLAIN INSERT INTO %s SELECT * FROM %s".formatted(name(ours), source);
    Session db = Session.layout();

    assertThat(db.rows(explain).get(0)).contains("CopyFiles");
    db.run("SET spark.deltalayout.autoCopy.enabled = false");
    assertThat(db.rows(explain).get(0)).contains("AppendData").doesNotContain("CopyFiles");
  }

  @Test
  void ingestionTimeIsStampedAsForAnyInsert() {
    Session db = Session.layout();
    db.run(
        "CREATE TABLE staging USING delta AS SELECT 1 id",
        "CREATE TABLE events (id INT) USING delta PARTITIONED BY (hours(_PARTITIONTIME))",
        "CREATE TABLE archive (id INT) USING delta PARTITIONED BY (days(_PARTITIONTIME))",
        "INSERT INTO `events$2024030105` VALUES (9)",
        "INSERT OVERWRITE `events$2024030105` SELECT * FROM staging",
        "INSERT INTO archive (id, _PARTITIONDATE) SELECT id, _PARTITIONDATE FROM events",
        "INSERT INTO archive SELECT * FROM `events$2024030105`",
        "ALTER TABLE events SET TBLPROPERTIES ('layout.requirePartitionFilter' = true)");

    assertThat(
            db.rows(
                "SELECT id, _PARTITIONDATE = '2024-03-01', _PARTITIONDATE > '2025-01-01' FROM archive"))
        .containsExactly("1 | false | true", "1 | true | false");
    assertThat(copiedVersions(db, "events")).containsExactly("2");
    assertThat(copiedVersions(db, "archive")).containsExactly("1", "2");
    db.assertRefuses("INSERT INTO archive SELECT * FROM events")
        .hasMessageContaining("requires a partition filter");
  }

  @Test
  void aColumnsTimeMovesWithItsFiles() {
    Session db = Session.layout();
    db.run(
        "CREATE TABLE clicks (ts TIMESTAMP) USING delta PARTITIONED BY (days(ts))",
        "CREATE TABLE archive (ts TIMESTAMP) USING delta PARTITIONED BY (days(ts))",
        "INSERT INTO clicks VALUES (TIMESTAMP '2024-03-01 23:00:00'), (NULL)",
        "INSERT INTO archive SELECT * FROM clicks");

    assertThat(db.rows("SELECT day(ts), string(_PARTITIONDATE) FROM archive"))
        .containsExactly("1 | 2024-03-01", "NULL | NULL");
    assertThat(copiedVersions(db, "archive")).containsExactly("1");
  }

  private static List<String> copiedVersions(Session db, String table) {
    return Session.rows(
        db.sql("DESCRIBE HISTORY " + table)
            .where("operationParameters.source IS NOT NULL")
            .select("version"));
  }

  @Test
  void aChangedPartitionValueIsCopiedOnlyIfTheFilesDoNotHoldIt() {
    sqlGivesWhatDeltaGives(Session.IS_SPARK_3, "INSERT INTO $t SELECT a, b, p + 1 FROM $s");
  }

  private static DataFrameWriter<Row> writer(SparkSession spark) {
    return spark.table(source).write().format("delta");
  }

  private static String name(String path) {
    return "delta." + SqlText.identifier(path);
  }

  private void assertSame(boolean copied, BiConsumer<SparkSession, String> write) {
    write.accept(DB.spark(), ours);
    write.accept(STOCK.spark(), stocks);

    assertThat(STOCK.rows("TABLE " + name(ours))).isEqualTo(STOCK.rows("TABLE " + name(stocks)));
    assertThat(lastCommit(ours)).isEqualTo(lastCommit(stocks));
    assertThat(copiedVersions(STOCK, name(ours)).contains(String.valueOf(DB.version(name(ours)))))
        .isEqualTo(copied);
  }

  private static List<String> lastCommit(String path) {
    return Session.rows(
        STOCK
            .sql("DESCRIBE HISTORY " + name(path) + " LIMIT 1")
            .selectExpr(
                "version",
                "operation",
                "userMetadata",
                "isBlindAppend",
                "operationMetrics.numOutputRows",
                "operationMetrics.numRemovedFiles",
                "operationMetrics.numDeletedRows",
                "to_json(sort_array(filter(map_entries(operationParameters), e -> e.key NOT IN ('source', 'sourceVersion', 'partitions', 'layoutMethod', 'layoutFallback'))))"));
  }
}
