package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.delta.tables.DeltaTable;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.Test;

class CopySchemaTest {
  private static final String BY_NAME = " TBLPROPERTIES ('delta.columnMapping.mode' = 'name')";

  private final Session db = Session.layout();

  private void create(String table, String columns, String more) {
    db.run(
        "CREATE TABLE %s (%s, p INT) USING delta PARTITIONED BY (p)%s"
            .formatted(table, columns, more));
  }

  /** Each partition's method and note. */
  private List<String> copy(String clauses) {
    return Session.rows(db.sql("COPY PARTITIONS FROM s TO t " + clauses).select("method", "note"));
  }

  private static String on(String policy) {
    return "OPTIONS (onSchemaChange = '" + policy + "')";
  }

  @Test
  void matchesByNameAtEveryDepthAndCastsAsInsertDoes() {
    create("s", "n STRING, x ARRAY<STRUCT<b: INT, a: INT>>, m MAP<INT, INT>, c STRING", "");
    create(
        "t",
        "c CHAR(3), m MAP<STRING, BIGINT>, X ARRAY<STRUCT<a: BIGINT, z: INT, b: INT>>, n INT",
        "");
    db.run(
        "INSERT INTO s VALUES ('7', CAST(array(struct(2, 1), NULL) AS ARRAY<STRUCT<b: INT, a: INT>>), map(1, 2), 'c', 1), ('x', NULL, NULL, NULL, 2)");

    db.assertRefuses("COPY PARTITIONS FROM s TO t").hasMessageContaining("CAST_INVALID_INPUT");
    db.assertRefuses("COPY PARTITIONS FROM s TO t " + on("fail"))
        .hasMessageContaining("X.element.z");
    assertThat(copy("WHERE p = 1")).singleElement().asString().startsWith("rewrite");
    assertThat(db.rows("SELECT to_json(struct(*)) FROM t"))
        .containsExactly(
            "{\"c\":\"c  \",\"m\":{\"1\":2},\"X\":[{\"a\":1,\"b\":2},null],\"n\":7,\"p\":1}");
  }

  @Test
  void rewritesOnlyTheFilesThatHoldAColumnLeftBehind() {
    create("s", "id INT", "");
    create("t", "id INT, absent STRING", "");
    db.run(
        "INSERT INTO s VALUES (1, 1)",
        "ALTER TABLE s ADD COLUMN extra INT",
        "INSERT INTO s VALUES (2, 2, 5)");

    assertThat(copy(on("ignore")))
        .containsExactly("link | NULL", "rewrite | 1 of 1 files: the target lacks column extra");
    assertThat(copy(on("append_new_columns"))).containsExactly("link | NULL", "link | NULL");
    assertThat(db.rows("TABLE t")).containsExactly("1 | NULL | 1 | NULL", "2 | NULL | 2 | 5");
  }

  @Test
  void syncDropsColumnsOnlyWhereThatIsSafe() {
    create("s", "id INT, fresh STRUCT<`a b`: INT>", BY_NAME);
    create("t", "id INT, stale INT", "");
    db.run("INSERT INTO s VALUES (1, struct(5), 1)");
    String sync = "COPY PARTITIONS FROM s TO t " + on("sync_all_columns");

    db.assertRefuses(sync).hasMessageContaining("needs column mapping");
    db.run("ALTER TABLE t SET" + BY_NAME, "ALTER TABLE t ADD CONSTRAINT c CHECK (stale > 0)");
    db.assertRefuses(sync).hasMessageContaining("depends on columns [stale]");
    db.run("ALTER TABLE t DROP CONSTRAINT c", sync);
    assertThat(db.rows("SELECT to_json(struct(*)) FROM t"))
        .containsExactly("{\"id\":1,\"p\":1,\"fresh\":{\"a b\":5}}");
  }

  @Test
  void generatedDefaultAndIdentityColumnsHold() {
    create("s", "id INT", "");
    db.run("INSERT INTO s VALUES (1, 1)");
    DeltaTable.create(db.spark())
        .tableName("t")
        .addColumn("id", "INT")
        .addColumn(
            DeltaTable.columnBuilder(db.spark(), "twice")
                .dataType("INT")
                .generatedAlwaysAs("id * 2")
                .build())
        .addColumn(
            DeltaTable.columnBuilder(db.spark(), "key")
                .dataType("BIGINT")
                .generatedAlwaysAsIdentity()
                .build())
        .addColumn("origin", "STRING")
        .addColumn("p", "INT")
        .partitionedBy("p")
        .property("delta.feature.allowColumnDefaults", "supported")
        .execute();
    db.run("ALTER TABLE t ALTER COLUMN origin SET DEFAULT 'unknown'");

    assertThat(copy(""))
        .containsExactly("rewrite | 1 of 1 files: the target computes column twice");
    assertThat(db.rows("SELECT id, twice, key > 0, origin FROM t"))
        .containsExactly("1 | 2 | true | unknown");
    db.assertRefuses("COPY PARTITIONS FROM t VERSION AS OF 2 TO t")
        .hasMessageContaining("identity columns [key]");
  }

  @Test
  void filesThatMoveUnreadAreHeldToConstraints() {
    create("s", "id INT, twice INT", "");
    db.run("INSERT INTO s VALUES (1, 2, 1), (NULL, NULL, 2), (3, 7, 3), (4, 8, -4)");
    DeltaTable.create(db.spark())
        .tableName("t")
        .addColumn("id", "INT", false)
        .addColumn(
            DeltaTable.columnBuilder(db.spark(), "twice")
                .dataType("INT")
                .generatedAlwaysAs("id * 2")
                .build())
        .addColumn("p", "INT")
        .partitionedBy("p")
        .execute();
    db.run("ALTER TABLE t ADD CONSTRAINT positive CHECK (p > 0)");

    Map.of(2, "NOT NULL on column id", 3, "generated column", -4, "constraint positive")
        .forEach(
            (p, rule) ->
                db.assertRefuses("COPY PARTITIONS FROM s TO t WHERE p = " + p)
                    .hasMessageContaining(rule));
    assertThat(copy("WHERE p = 1")).containsExactly("link | NULL");
  }

  @Test
  void statisticsProveAConstraintWithoutOpeningAFile() throws IOException {
    create("s", "id INT, price DOUBLE", "");
    create("t", "id INT NOT NULL, price DOUBLE", "");
    db.run(
        "INSERT INTO s VALUES (5, 0, 1)",
        "ALTER TABLE t ADD CONSTRAINT c CHECK (id BETWEEN 1 AND 5L AND price >= 0)");
    Files.writeString(Path.of(URI.create(db.sql("TABLE s").inputFiles()[0])), "not Parquet");

    assertThat(db.rows("DRY RUN COPY PARTITIONS FROM s TO t"))
        .singleElement()
        .asString()
        .contains("link");
  }

  @Test
  void aRewriteKeepsTheTwoHoursThatAClockRepeats() {
    db.run(
        // Delta 3.3 inserts the right times only in the JVM's zone.
        "SET TIME ZONE LOCAL",
        "CREATE TABLE s (id INT, hour TIMESTAMP) USING delta PARTITIONED BY (hour)",
        "CREATE TABLE t (id BIGINT, hour TIMESTAMP) USING delta PARTITIONED BY (hour)",
        "INSERT INTO s VALUES (1, TIMESTAMP '2024-11-03 08:00:00Z'), (2, TIMESTAMP '2024-11-03 09:00:00Z')",
        "SET TIME ZONE 'America/Los_Angeles'",
        "COPY PARTITIONS FROM s TO t",
        "COPY PARTITIONS FROM s TO t",
        "SET TIME ZONE 'UTC'");

    assertThat(db.rows("SELECT id, hour(hour) FROM t")).containsExactly("1 | 8", "2 | 9");
  }

  @Test
  void partitionValuesAreCastAsByAnInsert() {
    db.run(
        "CREATE TABLE s (v VARCHAR(3), p INT, c STRING) USING delta PARTITIONED BY (p, c)",
        "CREATE TABLE t (v VARCHAR(3), c CHAR(2), p BIGINT) USING delta PARTITIONED BY (c, p)",
        "SET spark.databricks.delta.allowArbitraryProperties.enabled = true",
        "ALTER TABLE s SET TBLPROPERTIES ('delta.writePartitionColumnsToParquet' = false)",
        "INSERT INTO s VALUES ('new', 1, 'a')",
        "INSERT INTO t VALUES ('old', 'a', 1)");

    assertThat(copy("")).containsExactly("link | NULL");
    assertThat(db.rows("TABLE t")).containsExactly("new | a  | 1");
  }

  @Test
  void manyFilesAreInspectedAndMovedByExecutors() {
    create("s", "id INT", "");
    create("t", "id INT, absent INT", "");
    db.run("INSERT INTO s SELECT id, id FROM range(0, 257, 1, 1)");
    SparkContext context = db.spark().sparkContext();

    context.setJobGroup("many files", "", false);
    List<String> methods = copy("");
    context.clearJobGroup();

    assertThat(methods).hasSize(257).containsOnly("link | NULL");
    assertThat(db.rows("SELECT sum(id - p), count(*) FROM t")).containsExactly("0 | 257");
    assertThat(context.statusTracker().getJobIdsForGroup("many files"))
        .hasSizeGreaterThanOrEqualTo(2);
  }

  @Test
  void decoratorsMoveRowsOnlyThroughIngestionTime() {
    db.run(
        "CREATE TABLE flat USING delta AS SELECT 1 id",
        "CREATE TABLE hourly (id INT) USING delta PARTITIONED BY (hours(_PARTITIONTIME))",
        "CREATE TABLE daily (id INT) USING delta PARTITIONED BY (_PARTITIONDATE)",
        "CREATE TABLE dated (id INT, day DATE) USING delta PARTITIONED BY (day)");

    assertThat(db.rows("COPY PARTITIONS FROM flat TO `hourly$2024030105`").get(0))
        .startsWith("2024030105 | link");
    db.run("COPY PARTITIONS FROM `hourly$2024030105` TO `daily$20240302`");
    assertThat(db.rows("SELECT id, string(_PARTITIONDATE) FROM daily"))
        .containsExactly("1 | 2024-03-02");
    db.assertRefuses("COPY PARTITIONS FROM flat TO daily").hasMessageContaining("decorator");
    db.assertRefuses("COPY PARTITIONS FROM hourly TO daily")
        .hasMessageContaining("partitioned by hours");
    db.assertRefuses("COPY PARTITIONS FROM `dated$20240301` TO `dated$20240302`")
        .hasMessageContaining("only between ingestion-time tables");
    db.run(
        "COPY PARTITIONS FROM `daily$20240309` TO `daily$20240302` OPTIONS (deleteMissing = true)");
    assertThat(db.rows("TABLE daily")).isEmpty();
  }
}
