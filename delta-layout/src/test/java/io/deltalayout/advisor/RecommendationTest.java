package io.deltalayout.advisor;

import static io.deltalayout.table.ByteSize.GB;
import static io.deltalayout.table.ByteSize.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.plan.repartition.PartitionChange;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecommendationTest {
  @TempDir Path folder;

  private GeneratedLog log() {
    return new GeneratedLog(folder);
  }

  private static List<String> steps(Advice advice) {
    List<String> steps = advice.recommendation().stream().map(Step::sql).toList();
    assertThat(advice.findings().stream().flatMap(finding -> finding.fix().stream()))
        .isSubsetOf(steps);
    return steps;
  }

  private static Estimate estimate(Advice advice, String layout) {
    return advice.whatIf().stream()
        .filter(each -> each.name().equals(layout))
        .findAny()
        .orElseThrow();
  }

  @Test
  void manyFindingsShareOneChangeAndOneOptimize() {
    Advice advice = log().byDay().days(0, 4100, 3, MB).advice();
    assertThat(advice.findings()).hasSize(4);
    assertThat(steps(advice)).containsExactly("ALTER TABLE t NOT PARTITIONED", "OPTIMIZE t");
    assertThat(advice.notes())
        .anyMatch(note -> note.contains("Liquid") && note.contains("protocol"));
  }

  @Test
  void aPartitionColumnThatGoesBecomesAZOrderColumn() {
    GeneratedLog log = log().partitionedBy("shop", "long").partitions(500, i -> "" + i, 100 * MB);
    assertThat(steps(log.advice(Thresholds.DATABRICKS, "shop = 7")))
        .containsExactly("ALTER TABLE t NOT PARTITIONED", "OPTIMIZE t ZORDER BY (`shop`)");
  }

  @Test
  void aChangeThatNeedsForceIsExplainedAndNotOffered() {
    Advice overwritten =
        log()
            .byDay()
            .days(0, 9, 1, GB)
            .then("WRITE", "mode", "Overwrite")
            .then("WRITE", "mode", "Append")
            .advice();
    assertThat(steps(overwritten)).isEmpty();
    assertThat(overwritten.findings().get(0).message())
        .contains("FORCE", "version 1 overwrote", "the whole table");

    Advice coarsened = log().byIngestionDay().days(0, 3000, 1, 500 * MB).advice();
    assertThat(steps(coarsened)).isEmpty();
    assertThat(coarsened.findings().get(0).message()).contains("FORCE", "from days to months");
  }

  @Test
  void overwritesFromBeforeTheLastChangeAreForgotten() {
    GeneratedLog log = log().byDay().days(0, 9, 1, GB).then("WRITE", "mode", "Overwrite");
    assertThat(steps(log.then(PartitionChange.OPERATION, "to", "day").advice()))
        .contains("ALTER TABLE t NOT PARTITIONED");
  }

  @Test
  void aRefusedChangeStillLeavesCompaction() {
    Advice advice =
        log().byDay().set("layout.requirePartitionFilter", "true").days(0, 9, 20, 10 * MB).advice();
    assertThat(steps(advice)).containsExactly("OPTIMIZE t");
    assertThat(advice.findings().get(0).message()).contains("layout.requirePartitionFilter");
  }

  @Test
  void aLiquidTableIsNeverPartitionedOrZOrdered() {
    Advice advice =
        log()
            .liquid()
            .scrambled(0, 500, 1100, GB)
            .days(500, 1000, 1, MB)
            .advice(Thresholds.DATABRICKS, "user_id = 1");
    assertThat(steps(advice)).containsExactly("OPTIMIZE t");
    assertThat(advice.whatIf())
        .allMatch(each -> each.partitions() == 1 && !each.name().contains("Z-order"));
  }

  @Test
  void theWorkloadChoosesTheZOrder() {
    String day = "ts >= '2020-01-05' AND ts < '2020-01-06'\n";
    assertThat(steps(log().days(0, 100, 4, 256 * MB).advice(Thresholds.DATABRICKS, day))).isEmpty();
    assertThat(
            steps(
                log()
                    .days(0, 100, 4, 256 * MB)
                    .advice(Thresholds.DATABRICKS, "user_id = 7\n".repeat(50) + day)))
        .containsExactly("OPTIMIZE t ZORDER BY (`user_id`)");
    assertThat(
            steps(
                log()
                    .days(0, 100, 4, 256 * MB)
                    .advice(Thresholds.DATABRICKS, "user_id = 7\n" + day.repeat(9))))
        .containsExactly("OPTIMIZE t ZORDER BY (`ts`, `user_id`)");
  }

  @Test
  void statisticsAreSwitchedOnBeforeTheyAreRecomputed() {
    GeneratedLog log =
        log().set("delta.dataSkippingNumIndexedCols", "1").set("layout.zorderBy", "user_id");
    assertThat(steps(log.withoutUserStats().days(0, 9, 1, GB).advice()))
        .containsExactly(
            "ALTER TABLE t SET TBLPROPERTIES ('delta.dataSkippingStatsColumns' = '`ts`, `user_id`')",
            "OPTIMIZE t FULL");
  }

  @Test
  void whatIfCutsTheTableByEachUnit() {
    Advice advice =
        log().scrambled(0, 366, 732, GB).advice(Thresholds.DATABRICKS, "date(ts) = '2020-03-01'");
    assertThat(advice.whatIf().get(0).bytesPerQuery()).isEqualTo(732 * GB);
    assertThat(estimate(advice, "by hours(ts)").partitions()).isEqualTo(366 * 24);
    assertThat(estimate(advice, "by months(ts)").partitions()).isEqualTo(12);
    assertThat(estimate(advice, "by years(ts)").partitions()).isEqualTo(1);
    Estimate daily = estimate(advice, "by days(ts)");
    assertThat(daily.partitions()).isEqualTo(366);
    assertThat(daily.medianPartitionBytes()).isCloseTo(2 * GB, withinPercentage(2));
    assertThat(daily.bytesPerQuery()).isCloseTo(2 * GB, withinPercentage(2));
    assertThat(daily.bytesToRewrite()).isEqualTo(732 * GB);
  }

  @Test
  void filesThatLieInOnePartitionAreNotCountedAsRewritten() {
    Advice advice = log().days(GeneratedLog.TODAY - 100, 100, 2, GB).advice();
    assertThat(estimate(advice, "by days(ts)").bytesToRewrite()).isZero();
    assertThat(estimate(advice, "by hours(ts)").bytesToRewrite()).isEqualTo(200 * GB);
    assertThat(estimate(advice, "by days(ts)").partitionsInAYear()).hasValue(465);
    assertThat(advice.growth().orElseThrow().bytesInAYear(advice.totalBytes())).isEqualTo(930 * GB);
  }

  @Test
  void missingStatisticsAreSaid() {
    Advice advice =
        log().withoutUserStats().days(0, 9, 1, GB).advice(Thresholds.DATABRICKS, "user_id = 1");
    assertThat(advice.notes())
        .anyMatch(note -> note.startsWith("user_id has no statistics in 100%"));
  }

  @Test
  void anEmptyTableIsHealthy() {
    assertThat(log().byDay().advice().isHealthy()).isTrue();
  }
}
