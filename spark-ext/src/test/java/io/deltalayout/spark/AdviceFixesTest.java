package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Advisor;
import io.deltalayout.advisor.Dialect;
import io.deltalayout.advisor.Finding;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Thresholds;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.workload.QueryFile;
import io.deltalayout.spark.internal.inspect.InspectSql;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.SqlText;
import java.io.File;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Badly laid out tables, and what following the advice really does to them. */
class AdviceFixesTest {
  private static final int ROWS = 48_000;

  /** Twelve days of 4,000 rows, which do not compress: about 4 MB in all. */
  private static final String EVENTS =
      "SELECT id, timestamp_micros(1704067200000000 + id * 21600000) ts,"
          + " date_add(DATE '2024-01-01', int(id / 4000)) day, pmod(xxhash64(id), 100000) user_id,"
          + " int(pmod(xxhash64(id, 1), 12)) shop, sha2(string(id), 256) payload FROM range(0, "
          + ROWS
          + ", 1, %s)";

  private static final List<String> BY_TIME =
      List.of(
          "ts >= '2024-01-03' AND ts < '2024-01-04'",
          "ts >= '2024-01-06' AND ts < '2024-01-09'",
          "ts >= '2024-01-10 12:00:00'");

  private static final Thresholds SCALED_DOWN =
      Thresholds.DATABRICKS.with(Threshold.TINY_TABLE_SIZE, "1mb");

  private final Session db = Session.layout();

  private void create(String clauses, String properties, String query) {
    db.run(
        "CREATE TABLE `t` USING delta %s TBLPROPERTIES ('layout.targetFileSize' = '192kb'%s) AS %s"
            .formatted(clauses, properties, query));
  }

  private Advice advice(Thresholds thresholds, List<String> filters) {
    return new Advisor(thresholds, Dialect.DELTA_LAYOUT, Clock.systemUTC())
        .advise(
            InspectSql.subject(db.table("t")),
            QueryFile.parse(String.join("\n", filters), Instant.now()));
  }

  /** The mean size of the files that Delta gives Spark to read. */
  private long measuredBytes(List<String> filters) {
    return filters.stream()
            .flatMap(
                filter -> Arrays.stream(db.sql("SELECT * FROM t WHERE " + filter).inputFiles()))
            .mapToLong(file -> new File(URI.create(file).getPath()).length())
            .sum()
        / filters.size();
  }

  private Advice assertAdviceWorks(String rule, Thresholds thresholds, List<String> filters) {
    String digest = "SELECT count(*), sum(hash(id, ts, day, user_id, shop, payload)) FROM t";
    List<String> rows = db.rows(digest);
    Advice before = advice(thresholds, filters);
    assertThat(before.findings())
        .anyMatch(found -> found.rule().equals(rule) && found.fix().isPresent());
    assertThat(before.whatIf().get(0).bytesPerQuery())
        .isCloseTo(measuredBytes(filters), withinPercentage(5));

    before.recommendation().forEach(step -> db.run(step.sql()));

    assertThat(advice(thresholds, filters).findings()).map(Finding::rule).doesNotContain(rule);
    assertThat(db.rows(digest)).isEqualTo(rows);
    Estimate predicted =
        before.whatIf().stream().filter(before::recommends).findAny().orElseThrow();
    long measured = measuredBytes(filters);

    assertThat(predicted.bytesPerQuery())
        .as("%s", before.recommendation())
        .isCloseTo(measured, withinPercentage(25));
    return before;
  }

  @Test
  void aSmallTableInDailyPartitions() {
    create("PARTITIONED BY (day)", "", EVENTS.formatted(36));
    assertAdviceWorks("small-table-partitioned", SCALED_DOWN, BY_TIME);
  }

  @Test
  void partitionsByAnId() {
    create("PARTITIONED BY (shop)", "", EVENTS.formatted(1));
    Thresholds thresholds = SCALED_DOWN.with(Threshold.ID_VALUES, "1");
    assertAdviceWorks(
        "high-cardinality-partitioning",
        thresholds,
        List.of("shop = 3", "shop IN (7, 8)", "shop = 10"));
  }

  @Test
  void smallFiles() {
    create("", "", EVENTS.formatted(96));
    assertAdviceWorks("small-files", SCALED_DOWN, BY_TIME);
  }

  @Test
  void deletedRows() {
    create("", ", 'delta.enableDeletionVectors' = 'true'", EVENTS.formatted(24));
    db.run("DELETE FROM t WHERE id % 3 = 0");
    assertAdviceWorks("deleted-rows", SCALED_DOWN, BY_TIME);
  }

  @Test
  void aLostOrder() {
    create("", "", "SELECT /*+ REPARTITION(20, user_id) */ * FROM (" + EVENTS.formatted(1) + ")");
    assertAdviceWorks("ingestion-order-lost", SCALED_DOWN, BY_TIME);
  }

  @Test
  void aLargeTableWithNoOrderToSkipBy() {
    create(
        "",
        ", 'layout.advisor.ignore' = 'ingestion-order-lost'",
        "SELECT /*+ REPARTITION(20, user_id) */ * FROM (" + EVENTS.formatted(1) + ")");
    Thresholds thresholds =
        SCALED_DOWN
            .with(Threshold.MIN_TABLE_SIZE, "1mb")
            .with(Threshold.MIN_PARTITION_SIZE, "200kb");
    assertThat(
            assertAdviceWorks("could-partition", thresholds, BY_TIME).recommendation().get(0).sql())
        .endsWith("PARTITIONED BY (days(`ts`))");
  }

  @Test
  void smallFilesUnderAWorkloadThatWantsAZOrder() {
    create("", "", EVENTS.formatted(48));
    List<String> filters =
        List.of("user_id = 17", "user_id BETWEEN 40000 AND 50000", "user_id > 80000");
    assertThat(assertAdviceWorks("small-files", SCALED_DOWN, filters).recommendation().get(0).sql())
        .endsWith("ZORDER BY (`user_id`)");
  }

  @Test
  void missingStatistics() {
    create("", ", 'delta.dataSkippingNumIndexedCols' = '1'", EVENTS.formatted(24));
    advice(SCALED_DOWN, BY_TIME).recommendation().forEach(step -> db.run(step.sql()));
    Advice after = advice(SCALED_DOWN, BY_TIME);
    assertThat(after.findings()).isEmpty();
    assertThat(measuredBytes(BY_TIME)).isLessThan(after.totalBytes() / 3);
  }

  @Test
  void fixesRunWhateverTheNames(@TempDir java.nio.file.Path folder) {
    String table = "delta." + SqlText.identifier(folder + "/it's `odd`; DROP");
    db.run(
        "CREATE TABLE %s USING delta PARTITIONED BY (`p``'`) TBLPROPERTIES ('delta.columnMapping.mode' = 'name') AS SELECT id, id %% 3 `p``'` FROM range(9)"
            .formatted(table));
    String findings = "SELECT DISTINCT fix FROM layout_advice(%s)".formatted(SqlText.string(table));
    db.run(db.sql(findings).first().getString(0));
    assertThat(db.rows(findings)).isEmpty();
    assertThat(db.rows("SELECT sum(`p``'`) FROM " + table)).containsExactly("9");
  }
}
