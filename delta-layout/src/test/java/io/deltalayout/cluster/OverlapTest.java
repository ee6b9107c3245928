package io.deltalayout.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverlapTest {
  @Test
  void agreesWithComparingEveryPair() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      FakeFiles table = new FakeFiles();
      List<int[]> ranges = new ArrayList<>();
      for (int i = random.nextInt(12); i >= 0; i--) {
        int[] range = random.ints(2, 0, 8).map(bound -> 2 * bound).sorted().toArray();
        ranges.add(range);
        table.add(1, FakeFiles.stats(1, "a", range[0], range[1]), Map.of());
      }
      table.add(1, "{}", Map.of());
      IntSummaryStatistics depths =
          ranges.stream().mapToInt(r -> depth(r, ranges)).summaryStatistics();
      double overlaps =
          ranges.stream()
              .mapToLong(
                  a -> ranges.stream().filter(b -> a != b && a[0] < b[1] && b[0] < a[1]).count())
              .average()
              .orElseThrow();

      assertThat(Overlap.of(FakeFiles.A, table.files))
          .isEqualTo(
              new Overlap(ranges.size() + 1, 1, depths.getAverage(), depths.getMax(), overlaps));
    }
  }

  private static int depth(int[] range, List<int[]> all) {
    int inset = range[0] == range[1] ? 0 : 1;
    return IntStream.rangeClosed(range[0] + inset, range[1] - inset)
        .map(
            point ->
                (int) all.stream().filter(r -> r[0] < point && point < r[1]).count()
                    + (all.stream().anyMatch(r -> r[0] == point && r[1] == point) ? 1 : 0))
        .max()
        .orElseThrow();
  }
}
