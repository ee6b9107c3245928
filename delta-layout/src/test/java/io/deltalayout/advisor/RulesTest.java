package io.deltalayout.advisor;

import static io.deltalayout.advisor.GeneratedLog.TODAY;
import static io.deltalayout.advisor.GeneratedLog.start;
import static io.deltalayout.table.ByteSize.GB;
import static io.deltalayout.table.ByteSize.MB;
import static io.deltalayout.table.ByteSize.TB;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each rule's threshold, from both sides. */
class RulesTest {
  @TempDir Path folder;

  private GeneratedLog log() {
    return new GeneratedLog(folder);
  }

  private static Optional<Finding> finding(Advice advice, String rule) {
    return advice.findings().stream().filter(found -> found.rule().equals(rule)).findAny();
  }

  private static String severity(Advice advice, String rule) {
    return finding(advice, rule).map(found -> found.severity().label()).orElse("none");
  }

  private static String severity(GeneratedLog log, String rule) {
    return severity(log.advice(), rule);
  }

  @Test
  void smallTablePartitioned() {
    String rule = "small-table-partitioned";
    assertThat(severity(log().byDay().days(0, 512, 2, GB), rule)).isEqualTo("none");
    Finding finding = finding(log().byDay().days(0, 512, 2, GB - 1).advice(), rule).orElseThrow();
    assertThat(finding.severity()).isEqualTo(Severity.WARNING);
    assertThat(finding.evidence()).containsEntry("totalBytes", TB - 1024);
    assertThat(finding.fix()).contains("ALTER TABLE t NOT PARTITIONED");
  }

  @Test
  void aSmallTableThatWillSoonBeLargeIsOnlyInfo() {
    assertThat(severity(log().byDay().days(TODAY - 100, 100, 4, GB), "small-table-partitioned"))
        .isEqualTo("info");
  }

  @Test
  void smallPartitionsGoByTheMedianOfTheSettledOnes() {
    String rule = "small-partitions";
    assertThat(severity(log().byDay().days(0, 9, 1, GB), rule)).isEqualTo("none");
    assertThat(severity(log().byDay().days(0, 9, 1, GB - 1), rule)).isEqualTo("warning");
    assertThat(severity(log().byDay().days(0, 1, 1, TB).days(1, 9, 1, MB), rule))
        .isEqualTo("warning");
    assertThat(severity(log().byDay().days(0, 2, 1, GB).days(2, 3, 1, MB), rule)).isEqualTo("none");
  }

  @Test
  void bigQueryWantsTenGigabytesAPartition() {
    String rule = "small-partitions";
    Advice under = log().byDay().days(0, 400, 1, 10 * GB - 1).advice(Thresholds.BIGQUERY, "");
    assertThat(finding(under, rule).orElseThrow().fix())
        .contains("ALTER TABLE t PARTITIONED BY (months(`ts`))");
    assertThat(
            severity(log().byDay().days(0, 400, 1, 10 * GB).advice(Thresholds.BIGQUERY, ""), rule))
        .isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource({"4000, none", "4001, warning", "10000, warning", "10001, critical"})
  void tooManyPartitions(int count, String expected) {
    assertThat(severity(log().byDay().days(-count, count, 1, 20 * GB), "too-many-partitions"))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"3635, '', none", "3636, '', warning", "3636, 3700 days, none"})
  void growthTowardsTooManyPartitions(int count, String expiry, String expected) {
    GeneratedLog log = log().byDay().set("layout.partitionExpiration", expiry);
    assertThat(severity(log.days(TODAY - count, count, 1, GB), "too-many-partitions"))
        .isEqualTo(expected);
  }

  @Test
  void aBackfillIsNotGrowth() {
    GeneratedLog log = log().byDay().days(TODAY - 30, 30, 1, GB);
    IntStream.range(0, 2000)
        .forEach(
            day ->
                log.file(
                    GeneratedLog.FIRST_DAY.plusDays(day).toString(),
                    GB,
                    start(day),
                    start(TODAY - 2)));
    assertThat(severity(log, "too-many-partitions")).isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource({
    "shop_id, 99, none",
    "shop_id, 100, warning",
    "shopId, 100, warning",
    "valid, 999, none",
    "valid, 1000, warning"
  })
  void idsAsPartitions(String column, int values, String expected) {
    GeneratedLog log = log().partitionedBy(column, "string").partitions(values, i -> "v" + i, GB);
    assertThat(severity(log, "high-cardinality-partitioning")).isEqualTo(expected);
  }

  @Test
  void timesAsPartitionsAreRawOnlyBelowTheHour() {
    String rule = "high-cardinality-partitioning";
    assertThat(
            severity(
                log()
                    .partitionedBy("at", "timestamp")
                    .partitions(5, i -> start(0).plusSeconds(i).toString(), GB),
                rule))
        .isEqualTo("warning");
    assertThat(
            severity(
                log()
                    .partitionedBy("at", "timestamp")
                    .partitions(5, i -> start(0).plusSeconds(i * 3600L).toString(), GB),
                rule))
        .isEqualTo("none");
    assertThat(severity(log().partitionedBy("dt", "string").days(0, 1500, 1, GB), rule))
        .isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource({"0, none", "1, warning"})
  void skewedPartitions(long extraBytes, String expected) {
    GeneratedLog log = log().byDay().days(0, 19, 1, 5 * TB).days(19, 1, 1, 95 * TB + extraBytes);
    assertThat(severity(log, "skewed-partitions")).isEqualTo(expected);
  }

  @Test
  void fewRowsPerPartitionIsForIngestionTimeAlone() {
    String rule = "few-rows-per-partition";
    assertThat(severity(log().byIngestionDay().rows(1_000_000, 0).days(0, 9, 1, GB), rule))
        .isEqualTo("none");
    assertThat(severity(log().byIngestionDay().rows(1_000_000, 1).days(0, 9, 1, GB), rule))
        .isEqualTo("warning");
    assertThat(severity(log().byDay().rows(10, 0).days(0, 9, 1, GB), rule)).isEqualTo("none");
  }

  @Test
  void couldPartitionOverOneTerabyte() {
    String rule = "could-partition";
    assertThat(severity(log().days(0, 512, 2, GB), rule)).isEqualTo("none");
    Finding clustered = finding(log().days(0, 512, 2, GB + 1).advice(), rule).orElseThrow();
    assertThat(clustered.message())
        .contains("days(ts): 512 partitions of about 2.0 GB", "already does as well");
    assertThat(clustered.fix()).isEmpty();

    Finding scrambled = finding(log().scrambled(0, 512, 1025, GB).advice(), rule).orElseThrow();
    assertThat(scrambled.message()).contains("does not do as well");
    assertThat(scrambled.fix()).contains("ALTER TABLE t PARTITIONED BY (days(`ts`))");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "100 | 24 | 1 | is hours(ts): 2,400",
        "2000 | 1 | 1 | is days(ts)",
        "1000 | 20 | 10 | is hours(ts), but it makes too many; the next that does not is days(ts): 1,0"
      })
  void couldPartitionNamesTheFinestUnit(
      int days, int filesPerDay, long gigabytes, String expected) {
    Advice advice = log().days(0, days, filesPerDay, gigabytes * GB * 21 / 20).advice();
    assertThat(finding(advice, "could-partition").orElseThrow().message()).contains(expected);
  }

  @Test
  void twoHundredTerabytesInDailyPartitionsAreHealthy() {
    Advice advice = log().byDay().days(0, 1024, 20, 10 * GB).advice();
    assertThat(advice.totalBytes()).isEqualTo(200 * TB);
    assertThat(advice.isHealthy()).isTrue();
    assertThat(advice.whatIf().get(0).bytesPerQuery()).isBetween(150 * GB, 250 * GB);
  }

  @ParameterizedTest
  @CsvSource({"9, 0, warning", "8, 0, none", "11, 29, warning", "11, 30, none"})
  void smallFilesByCountAndShare(int small, int large, String expected) {
    GeneratedLog log =
        log()
            .set("layout.targetFileSize", "16gb")
            .days(0, large, 1, 16 * GB)
            .days(large, small, 1, GB);
    assertThat(severity(log, "small-files")).isEqualTo(expected);
  }

  @Test
  void smallFilesThatCannotMergeDoNotCount() {
    assertThat(severity(log().days(0, 100, 1, 192 * MB), "small-files")).isEqualTo("none");
    assertThat(severity(log().days(0, 100, 1, 128 * MB), "small-files")).isEqualTo("warning");
    assertThat(severity(log().byDay().days(0, 100, 1, 64 * MB), "small-files")).isEqualTo("none");
    GeneratedLog alternating = log();
    IntStream.range(0, 100).forEach(day -> alternating.days(day, 1, 1, day % 2 == 0 ? GB : MB));
    assertThat(severity(alternating, "small-files")).isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource({"99, none", "101, warning"})
  void deletedRows(long deleted, String expected) {
    assertThat(severity(log().rows(1000, deleted).days(0, 10, 1, GB), "deleted-rows"))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"20, none", "21, warning"})
  void ingestionOrderLost(int scrambled, String expected) {
    GeneratedLog log = log().scrambled(0, 50, scrambled, GB).days(50, 100 - scrambled, 1, GB);
    assertThat(severity(log, "ingestion-order-lost")).isEqualTo(expected);
  }

  @Test
  void overlapThatWasAskedForIsNoLoss() {
    String rule = "ingestion-order-lost";
    assertThat(finding(log().scrambled(0, 50, 50, GB).advice(), rule).orElseThrow().fix())
        .contains("OPTIMIZE t ZORDER BY (`ts`)");
    assertThat(
            severity(
                log().scrambled(0, 50, 50, GB).then("OPTIMIZE", "zOrderBy", "[\"user_id\"]"), rule))
        .isEqualTo("none");
    assertThat(severity(log().scrambled(0, 50, 50, GB).set("layout.zorderBy", "user_id"), rule))
        .isEqualTo("none");
    GeneratedLog dailyLoads = log();
    IntStream.range(0, 30).forEach(day -> dailyLoads.scrambled(day, 1, 20, GB));
    assertThat(severity(dailyLoads, rule)).isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource({"10, user_id = 5, none", "11, user_id = 5, warning", "100, ts > '2020-01-05', none"})
  void missingStatistics(int lacking, String filter, String expected) {
    GeneratedLog log =
        log().days(0, 100 - lacking, 1, GB).withoutUserStats().days(100, lacking, 1, GB);
    assertThat(severity(log.advice(Thresholds.DATABRICKS, filter), "missing-statistics"))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"999, 1, info", "1000, 1, warning", "64, 16777215, info", "64, 16777216, warning"})
  void aTinyTableGetsInfoAtMost(int files, long bytes, String expected) {
    assertThat(severity(log().days(0, files, 1, bytes), "small-files")).isEqualTo(expected);
  }

  @Test
  void ignoredRulesKeepQuiet() {
    GeneratedLog log =
        log().days(0, 100, 1, 64 * MB).set("layout.advisor.ignore", "Small-Files, deleted-rows");
    assertThat(log.advice().isHealthy()).isTrue();
  }
}
