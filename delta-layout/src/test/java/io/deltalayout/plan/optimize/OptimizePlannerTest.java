package io.deltalayout.plan.optimize;

import static io.deltalayout.cluster.FakeFiles.A;
import static io.deltalayout.cluster.FakeFiles.TARGET;
import static io.deltalayout.cluster.FakeFiles.TS;
import static io.deltalayout.cluster.FakeFiles.goal;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FakeFiles;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewriteGroup.Action;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.table.DataFile;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OptimizePlannerTest {
  private static final Goal COMPACT = goal(Effort.NORMAL);
  private static final Goal SLICED = goal(Effort.NORMAL, TS, A);
  private static final Goal ZORDER = goal(Effort.NORMAL, A);

  private final FakeFiles table = new FakeFiles();

  private void addDays(int from, int to, long bytesPerDay) {
    for (int quarter = 4 * from; quarter < 4 * to; quarter++) {
      table.add(bytesPerDay / 4, quarter / 4.0, (quarter + 1) / 4.0 + 0.0005);
    }
  }

  private void addFullFiles(int count, int daysEach) {
    for (int i = 0; i < count; i++) {
      table.add(TARGET, i * daysEach, (i + 1) * daysEach);
    }
  }

  private static String days(RewriteGroup group) {
    DoubleSummaryStatistics days = FakeFiles.days(group);
    return String.format(Locale.ROOT, "%.2f-%.2f", days.getMin(), days.getMax());
  }

  @Test
  void mergesNeighboursInTimeAndCutsAtMidnight() {
    addDays(2, 4, 800);
    addDays(0, 2, 800);

    assertThat(table.plan(COMPACT).groups())
        .allMatch(group -> group.action() == Action.MERGE)
        .map(OptimizePlannerTest::days)
        .containsExactly("0.00-1.00", "1.00-2.00", "2.00-3.00", "3.00-4.00");
  }

  @Test
  void mergesInIngestionOrderWithoutStatistics() {
    DataFile newest = table.add(400, "{}", Map.of("MIN_INSERTION_TIME", "9000000"));
    DataFile middle = table.add(400, "{}", Map.of("INSERTION_TIME", "soon"));
    DataFile oldest = table.add(400, "{}", Map.of("INSERTION_TIME", "7"));

    RewriteGroup group = table.plan(COMPACT).groups().get(0);

    assertThat(group.files()).containsExactly(oldest, middle).doesNotContain(newest);
    assertThat(group.outputTags(COMPACT))
        .isEqualTo(
            Map.of("INSERTION_TIME", "7", "MIN_INSERTION_TIME", "7", "MAX_INSERTION_TIME", "2000"));
  }

  @Test
  void leavesFullFilesThatSpanOneDailyLoadAlone() {
    for (int i = 0; i < 300; i++) {
      table.add(TARGET, Math.floor(i / 10.0), Math.floor(i / 10.0) + 1);
    }

    assertThat(table.plan(COMPACT).clusteringRatio()).isEqualTo(1);
    assertThat(table.plan(goal(Effort.FULL)).clusteringRatio()).isZero();
  }

  @Test
  void aBackfillRewritesOnlyTheFileOfItsTime() {
    addFullFiles(50, 3);
    DataFile backfill = table.add(10, 31, 32);

    assertThat(table.plan(COMPACT).groups())
        .containsExactly(RewriteGroup.of(Action.SORT, List.of(table.files.get(10), backfill)));
  }

  @Test
  void aFewRowsFromAllOfHistoryDoNotRewriteIt() {
    addFullFiles(50, 3);
    DataFile late = table.add(500, 0, 152);

    assertThat(table.plan(COMPACT).groups())
        .singleElement()
        .satisfies(group -> assertThat(group.files()).containsExactly(late))
        .satisfies(group -> assertThat(group.lateBefore()).isPresent());
  }

  @Test
  void lateRowsGoBackOnceTheyAreATenthOfWhatTheyOverlap() {
    addFullFiles(50, 3);
    for (int i = 0; i < 9; i++) {
      table.add(500, 0, 150);
      assertThat(table.run(table.plan(COMPACT))).isLessThan(5 * TARGET);
    }
    table.add(600, 0, 150);

    assertThat(table.plan(COMPACT).clusteringRatio()).isZero();
  }

  @Test
  void cutsSlicesOfAboutFourFilesAtMidnight() {
    addDays(0, 9, 1300);

    assertThat(table.plan(SLICED).groups())
        .map(OptimizePlannerTest::days)
        .containsExactly("0.00-3.00", "3.00-6.00", "6.00-9.00");
  }

  @Test
  void aYearOfDailyRunsRewritesEachByteAFewTimes() {
    for (Goal goal : List.of(SLICED, goal(Effort.THRIFTY))) {
      table.files.clear();
      long rewritten = 0;
      for (int day = 0; day < 365; day++) {
        addDays(day, day + 1, 200);
        rewritten += table.run(table.plan(goal));
      }

      assertThat(rewritten).isLessThan(5 * 365 * 200);
      assertThat(table.files).hasSizeLessThan(2 * 365 / 5);
    }
  }

  @Test
  void thirtyAppendsCostFarLessThanThirtyRewrites() {
    addFullFiles(100, 1);
    table.run(table.plan(ZORDER));
    long rewritten = 0;
    for (int i = 0; i < 30; i++) {
      table.add(2 * TARGET, 0, 1);
      rewritten += table.run(table.plan(ZORDER));
      assertThat(table.plan(ZORDER).groups()).isEmpty();
    }

    assertThat(rewritten).isLessThan(4 * 100 * TARGET);
    assertThat(table.files.stream().map(FileTags::generation).distinct()).hasSizeLessThan(5);
  }

  @Test
  void aPlainRunLeavesAZOrderAloneAndOtherColumnsRedoIt() {
    addDays(0, 9, 1300);
    table.run(table.plan(SLICED));

    assertThat(table.plan(SLICED).groups()).isEmpty();
    assertThat(table.plan(COMPACT).groups()).isEmpty();
    assertThat(table.plan(ZORDER).clusteringRatio()).isZero();
  }

  @Test
  void runsWithinABudgetFinishTheWork() {
    addFullFiles(20, 1);
    for (int run = 0; run < 4; run++) {
      assertThat(table.run(table.plan(ZORDER).within(5 * TARGET))).isEqualTo(5 * TARGET);
    }

    assertThat(table.files).allMatch(FileTags::isZOrdered);
    assertThat(table.plan(ZORDER).within(5 * TARGET).groups()).isEmpty();
    assertThat(table.plan(ZORDER).groups()).hasSize(1);
  }

  @Test
  void noFileIsEverInTwoGroups() {
    Random random = new Random(1);
    List<Goal> goals = List.of(COMPACT, SLICED, ZORDER, goal(Effort.THRIFTY), goal(Effort.FULL));
    for (int round = 0; round < 600; round++) {
      if (round % 20 == 0) {
        table.files.clear();
      }
      for (int i = random.nextInt(12); i > 0; i--) {
        int start = random.nextInt(100);
        table.add(
            1 + random.nextInt(1200), start, start + 0.01 + 60 * Math.pow(random.nextDouble(), 9));
      }
      table.files.replaceAll(
          f ->
              new DataFile(
                  f.path(),
                  f.bytes(),
                  f.modifiedAtMillis(),
                  f.partition(),
                  f.stats(),
                  random.nextInt(9) == 0 ? 100 : 0,
                  f.tags()));
      RewritePlan plan = table.plan(goals.get(random.nextInt(goals.size())));

      assertThat(plan.groups().stream().flatMap(group -> group.files().stream()))
          .doesNotHaveDuplicates();
      table.run(plan);
    }
  }
}
