package io.deltalayout.spark.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Which way each statement's files are made, what the history says of it, and that no row changes.
 */
class FastPathTest {
  private static final String TRACKED = "delta.enableRowTracking = true";
  private static final String BY_ID = "delta.columnMapping.mode = 'id'";

  private final Session db = Session.layout();
  private final Session stock = Session.stock();
  private String columns = "*";

  /** Two files, each large enough to be stitched. */
  private void create(String properties, String moreColumns) {
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES (%s) AS %s"
            .formatted(properties, rows(0, moreColumns)));
    db.run("INSERT INTO t " + rows(1, moreColumns));
    if (properties.contains(TRACKED)) {
      columns = "*, _metadata.row_id, _metadata.row_commit_version";
    }
  }

  private static String rows(int load, String moreColumns) {
    return "SELECT int(id) id, timestamp_seconds(1709251200 + id * 3) ts, int(id %% 3) k, named_struct('a', int(id), 'b', if(id %% 5 = 0, NULL, 'x')) s %s FROM range(%s, %s, 1, 1)"
        .formatted(moreColumns, load * 40_000, (load + 1) * 40_000);
  }

  /** Stock Delta's view of the rows, with their ids where they have any. */
  private List<String> digest(String where) {
    return stock.rows(
        "SELECT count(*), sum(hash(line)) FROM (SELECT to_json(struct(*)) line FROM (SELECT %s FROM %s WHERE %s))"
            .formatted(columns, db.path("t"), where));
  }

  private void assertWay(String method, String fallback) {
    assertThat(Checks.parameter(db, "t", "layoutMethod")).isEqualTo(method);
    assertThat(Checks.parameter(db, "t", "layoutFallback")).isEqualTo(fallback);
  }

  private void assertKeepsRows(String statement, String method) {
    List<String> before = digest("true");
    List<String> filtered = digest("k = 1 AND id > 50000");
    db.run(statement);
    assertWay(method, "");
    assertThat(digest("true")).as(statement).isEqualTo(before);
    assertThat(digest("k = 1 AND id > 50000")).as(statement).isEqualTo(filtered);
  }

  private void assertEveryStatementIsOurs() {
    assertKeepsRows("OPTIMIZE t", "stitch");
    Checks.statisticsAreRight(db, "t");
    List<String> untouched = digest("id % 100 > 0");
    db.run("UPDATE t SET k = 2 WHERE id % 100 = 0");
    assertWay("encode", "");
    assertThat(digest("id % 100 > 0")).isEqualTo(untouched);
    assertKeepsRows("OPTIMIZE t ZORDER BY (k, id)", "reorder");
    assertKeepsRows("ALTER TABLE t PARTITIONED BY (k)", "split");
    Checks.statisticsAreRight(db, "t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {TRACKED, BY_ID, TRACKED + ", " + BY_ID + ", delta.checkpointPolicy = 'v2'"})
  @Tag("slow")
  void tablesAsCatalogsMakeThem(String properties) {
    create(properties, "");

    assertEveryStatementIsOurs();
  }

  @Test
  void variants() {
    Session.assumeSpark("4.0", "variants");
    create(
        "note = 'none'",
        ", if(id % 7 = 0, NULL, parse_json(concat('{\"n\":', id, '}'))) v, array(parse_json('[1]')) vs");

    assertKeepsRows("OPTIMIZE t FULL", "reorder");
    db.run("UPDATE t SET v = parse_json('7') WHERE id = 1");
    assertWay("encode", "");
    assertThat(
            stock.rows(
                "SELECT to_json(v), to_json(vs) FROM %s WHERE id < 3".formatted(db.path("t"))))
        .containsExactlyInAnyOrder("NULL | [[1]]", "7 | [[1]]", "{\"n\":2} | [[1]]");
    assertKeepsRows("ALTER TABLE t PARTITIONED BY (k)", "split");
  }

  @ParameterizedTest
  @ValueSource(strings = {"name", "id"})
  void filesOfOlderSchemas(String mapping) {
    create(
        "delta.enableTypeWidening = true, delta.columnMapping.mode = '%s'".formatted(mapping),
        ", smallint(id % 9) n, 'old' gone");
    db.run(
        "ALTER TABLE t DROP COLUMN gone",
        "ALTER TABLE t ADD COLUMNS (gone INT, s.c DATE)",
        "ALTER TABLE t RENAME COLUMN s.a TO z",
        "ALTER TABLE t ALTER COLUMN n TYPE INT",
        "INSERT INTO t SELECT int(id), timestamp_seconds(1709251200 + id * 3), int(id % 3), named_struct('z', 1, 'b', 'y', 'c', DATE '2024-03-01'), 70000, 5 FROM range(80000, 120000, 1, 1)");

    assertKeepsRows("OPTIMIZE t FULL", "reorder");
    Checks.statisticsAreRight(db, "t");
    db.run("RESTORE t TO VERSION AS OF " + (db.version("t") - 1));
    assertKeepsRows("ALTER TABLE t PARTITIONED BY (k)", "split");
    db.run("RESTORE t TO VERSION AS OF " + (db.version("t") - 1));
    assertKeepsRows("OPTIMIZE t", "stitch");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "OPTIMIZE t",
        "UPDATE t SET k = k WHERE id = 1",
        "ALTER TABLE t PARTITIONED BY (k)"
      })
  void aFallbackNamesTheSettingAndNotItsValue(String statement) {
    create("note = 'none'", "");
    List<String> before = digest("true");

    db.run("SET parquet.page.size = 77777", statement);

    assertWay("delta_writer", "only Delta's writer obeys parquet.page.size");
    assertThat(digest("true")).isEqualTo(before);
  }

  @Test
  void aSplitThatFindsNoMemoryGoesToDeltaAndSaysSo() {
    create(TRACKED, "");
    List<String> before = digest("true");

    db.run("SET spark.deltalayout.optimize.taskMemory = 0", "ALTER TABLE t PARTITIONED BY (k)");

    assertWay("delta_writer", "the files do not fit in a task's memory");
    assertThat(digest("true")).isEqualTo(before);
  }

  @Test
  void aCopySaysHowItsFilesMovedAndAnInsertWhyItIsNone() {
    create("delta.enableDeletionVectors = true", "");
    db.run("ALTER TABLE t RENAME TO s", "CREATE TABLE t LIKE s", "COPY PARTITIONS FROM s TO t");
    assertWay("link", "");

    db.run("INSERT INTO t SELECT * FROM s WHERE k = 1");
    assertWay("delta_writer", "the insert does not select whole partitions of stored rows");

    db.run("DELETE FROM s WHERE id = 1", "COPY PARTITIONS FROM s TO t");
    assertWay("link, delta_writer", "a file holds deleted rows");

    db.run("INSERT INTO t (id) VALUES (1)");
    assertWay("", "");
  }

  /** Spark's own parser of partition values is the judge of ours. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {"hours(ts)", "years(day)", "months(ntz), flag", "text", "big, tiny", "price"})
  @Tag("slow")
  void aSplitGivesEachRowThePartitionThatItsValuesName(String partitioning) {
    db.run(
        "SET spark.sql.session.timeZone = America/New_York",
        "CREATE TABLE t USING delta TBLPROPERTIES (delta.enableDeletionVectors = true) AS SELECT id, timestamp_seconds(nullif(id % 5, 4) * 1800 + if(id % 2 = 0, 1730610000, -3600)) ts, date_add(DATE '1969-12-30', int(nullif(id % 5, 4))) day, timestampadd(HOUR, id % 3, TIMESTAMP_NTZ '2024-02-29 23:00:00') ntz, nullif(id % 3, 2) = 0 flag, elt(1 + int(id % 6), 'a=b/c', '%41 ', 'é#?', 'null', ' ', NULL) text, 9223372036854775807 - id % 2 big, tinyint(-nullif(id % 3, 2)) tiny, CAST(nullif(id % 4, 3) / 8 - 0.1 AS DECIMAL(25, 4)) price FROM range(0, 600, 1, 2)",
        "DELETE FROM t WHERE id % 7 = 0");
    columns = "id, ts, day, ntz, flag, text, big, tiny, price";
    List<String> before = digest("true");

    db.run("ALTER TABLE t PARTITIONED BY (%s)".formatted(partitioning));

    assertWay("split", "");
    assertThat(digest("true")).isEqualTo(before);
    db.run(
        "CREATE TABLE inserted USING delta PARTITIONED BY (%s) AS SELECT * FROM t WHERE id >= 0"
            .formatted(partitioning));
    String sizes = "SELECT partition_id, total_rows FROM layout_partitions('%s')";
    assertThat(db.rows(sizes.formatted("t"))).isEqualTo(db.rows(sizes.formatted("inserted")));
  }
}
