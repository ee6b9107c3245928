package io.deltalayout.spark.partitioning;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.testing.Scans;
import io.deltalayout.spark.testing.Session;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PseudoColumnTest {
  private final Session db = Session.layout();

  /** Rows 1 to 4 on March 1st to 4th, a file each, read in a zone nine hours from UTC. */
  @BeforeAll
  void createTable() {
    db.run(
        "SET TIME ZONE 'Asia/Tokyo'",
        "CREATE TABLE t USING delta PARTITIONED BY (days(_PARTITIONTIME)) AS"
            + " SELECT int(id) id, date_add(DATE '2024-02-29', int(id)) _PARTITIONDATE FROM range(1, 5)",
        "CREATE TEMP VIEW renamed AS SELECT id, _PARTITIONTIME pt FROM t",
        "CREATE TABLE days USING delta AS SELECT DATE '2024-03-02' day, 'x' tag UNION SELECT DATE '2024-03-03', 'y'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          _PARTITIONTIME = TIMESTAMP '2024-03-02 00:00:00Z'; 2
          _partitiontime = DATE '2024-03-02'; 2
          _PARTITIONTIME = '2024-03-02'; 2
          _PARTITIONTIME = '2024-03-02 09:00:00'; 2
          '2024-03-02' >= _PARTITIONTIME; 1 2
          _PARTITIONTIME BETWEEN '2024-03-02' AND DATE '2024-03-03'; 2 3
          _PARTITIONTIME IN ('2024-03-01', '2024-03-04'); 1 4
          _PARTITIONTIME IN (DATE '2024-03-01', TIMESTAMP '2024-03-04 00:00:00Z'); 1 4
          _PARTITIONDATE = '2024-03-01' OR _PARTITIONTIME > DATE '2024-03-03'; 1 4
          CAST(_PARTITIONTIME AS DATE) = DATE '2024-03-03'; 3
          _PARTITIONTIME <= CAST(DATE '2024-03-02' AS TIMESTAMP); 1
          string(_PARTITIONDATE) LIKE '%-04'; 4
          """)
  void aFilterReadsOnlyItsPartitions(String filter, String ids) {
    String query = "SELECT * FROM t WHERE " + filter;

    assertThat(db.rows(query)).containsExactly(ids.split(" "));
    assertThat(Scans.filesRead(db.sql(query))).isEqualTo(ids.split(" ").length);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT id FROM renamed WHERE pt = '2024-03-02'; 2
          WITH c AS (SELECT id, _PARTITIONTIME p FROM t) SELECT b.id FROM c a, c b WHERE a.id = 1 AND b.p = '2024-03-03'; 3
          SELECT id FROM t WHERE _PARTITIONTIME = (SELECT max(_PARTITIONTIME) FROM t); 4
          SELECT id FROM t WHERE _PARTITIONTIME IN (SELECT day FROM days); 2 3
          SELECT id FROM t a WHERE EXISTS (SELECT 1 FROM days WHERE day = a._PARTITIONTIME AND tag = 'y'); 3
          SELECT a.id FROM t a JOIN t b ON a._PARTITIONDATE = b._PARTITIONDATE + 2; 3 4
          SELECT max(id) FROM t GROUP BY _PARTITIONDATE HAVING _PARTITIONDATE > '2024-03-03'; 4
          SELECT DISTINCT first(id) OVER (ORDER BY _PARTITIONTIME DESC) FROM t; 4
          SELECT * FROM t ORDER BY _PARTITIONTIME DESC LIMIT 1; 4
          SELECT count(DISTINCT _metadata.file_name) FROM t WHERE _PARTITIONDATE < '2024-03-03'; 2
          SELECT * FROM `t$20240301` UNION ALL SELECT * FROM `t$20240303` VERSION AS OF 0; 1 3
          """)
  void worksWhereverAColumnDoes(String query, String rows) {
    assertThat(db.rows(query)).containsExactly(rows.split(" "));
  }

  @Test
  void inListsMeanUtcDaysWithoutAnsiMode() {
    db.run("SET spark.sql.ansi.enabled = false");
    try {
      assertThat(
              db.rows(
                  "SELECT id FROM t WHERE _PARTITIONTIME IN ('2024-03-01', '2024-03-02 09:00:00')"))
          .containsExactly("1", "2");
    } finally {
      db.run("RESET spark.sql.ansi.enabled");
    }
  }

  @Test
  void staysHiddenButNameableThroughChainedCalls() {
    for (Dataset<Row> table :
        List.of(
            db.spark().table("t"),
            db.spark().read().format("delta").load(db.location("t")),
            db.spark()
                .read()
                .format("delta-layout")
                .option("versionAsOf", 0)
                .load(db.location("t")))) {
      Dataset<Row> late =
          table.where("_PARTITIONDATE > '2024-03-02'").withColumn("twice", col("id").multiply(2));

      assertThat(late.columns()).containsExactly("id", "twice");
      assertThat(
              Session.rows(late.where("id < 4").select(col("twice"), table.col("_PARTITIONDATE"))))
          .containsExactly("6 | 2024-03-03");
    }
  }

  @Test
  void eachSideOfASelfJoinHasItsOwn() {
    Session.assumeSpark("4.1", "hidden columns in the condition of Dataset.join");
    Dataset<Row> table = db.spark().table("t");

    assertThat(
            Session.rows(
                table
                    .as("a")
                    .join(
                        table.as("b"),
                        col("a._PARTITIONDATE").equalTo(col("b._PARTITIONDATE").plus(3)))))
        .containsExactly("4 | 1");
  }

  @Test
  void aJoinPrunesPartitionsAtRunTime() {
    String join =
        "SELECT /*+ BROADCAST(days) */ id FROM t JOIN days ON _PARTITIONDATE = day WHERE tag = 'y'";

    assertThat(db.rows(join)).containsExactly("3");
    assertThat(Scans.filesRead(db.sql(join))).isEqualTo(1);
  }

  @Test
  void describingATableShowsTheTransformAndNoStoredColumn() {
    assertThat(db.rows("DESCRIBE t"))
        .anyMatch(row -> row.contains("days(_PARTITIONTIME)"))
        .noneMatch(row -> row.contains("layout_date"));
    assertThat(db.rows("SHOW COLUMNS IN t")).containsExactly("id");
    assertThat(Scala.unchecked(() -> db.spark().catalog().listColumns("t")).count()).isEqualTo(1);
  }

  @Test
  void aCachedTableServesThemAndSeesLaterWrites() {
    db.run(
        "CREATE TABLE cached (id INT) USING delta PARTITIONED BY (_PARTITIONDATE)",
        "INSERT INTO `cached$20240301` VALUES (1)");
    if (Session.IS_SPARK_3) {
      db.spark().table("cached").cache().count();
    } else {
      db.run("CACHE TABLE cached");
    }
    db.run(
        "CACHE TABLE stamps AS SELECT id, _PARTITIONDATE FROM cached",
        "INSERT INTO `cached$20240302` VALUES (2)");

    assertThat(db.sql("SELECT * FROM cached").queryExecution().optimizedPlan().toString())
        .contains("InMemoryRelation");
    assertThat(db.rows("SELECT * FROM cached")).containsExactly("1", "2");
    assertThat(db.rows("SELECT * FROM `cached$20240302`")).containsExactly("2");
    assertThat(db.rows("SELECT * FROM stamps")).containsExactly("1 | 2024-03-01", "2 | 2024-03-02");
    db.run(
        "CREATE TABLE copied LIKE cached", "COPY PARTITIONS FROM cached TO copied", "CLEAR CACHE");
    assertThat(db.rows("SELECT * FROM copied")).containsExactly("1", "2");
  }

  @Test
  void aCopyOfOneIsAnOrdinaryColumnThatDeleteHonours() {
    String copy = db.location("t") + "-copy";
    db.spark()
        .table("t")
        .select("id", "_PARTITIONDATE")
        .write()
        .format("delta")
        .partitionBy("_PARTITIONDATE")
        .save(copy);

    db.run("DELETE FROM delta.`%s` WHERE _PARTITIONDATE > '2024-03-01'".formatted(copy));

    assertThat(db.rows("SELECT * FROM delta.`%s`".formatted(copy)))
        .containsExactly("1 | 2024-03-01");
  }
}
