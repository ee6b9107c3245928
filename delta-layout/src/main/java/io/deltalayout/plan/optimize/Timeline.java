package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.TimeRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** An index of stretches by time. */
final class Timeline {
  private final List<Stretch> byStart;
  private final long[] latestEndUpTo;
  private final List<Stretch> byMiddle;
  private final long[] bytesBefore;

  Timeline(Collection<Stretch> stretches) {
    byStart = stretches.stream().sorted(Stretch.BY_START).toList();
    latestEndUpTo = byStart.stream().mapToLong(stretch -> stretch.range().max()).toArray();
    byMiddle =
        stretches.stream().sorted(Comparator.comparingDouble(s -> s.range().middle())).toList();
    bytesBefore = new long[byMiddle.size() + 1];
    for (int i = 0; i < byMiddle.size(); i++) {
      latestEndUpTo[i] = Math.max(latestEndUpTo[i], latestEndUpTo[Math.max(0, i - 1)]);
      bytesBefore[i + 1] = bytesBefore[i] + byMiddle.get(i).bytes();
    }
  }

  List<Stretch> overlapping(TimeRange range, double slack) {
    List<Stretch> found = new ArrayList<>();
    int last = countWhile(byStart, other -> other.min() < range.max()) - 1;
    for (int i = last; i >= 0 && latestEndUpTo[i] > range.min(); i--) {
      if (byStart.get(i).range().overlaps(range, slack)) {
        found.add(byStart.get(i));
      }
    }
    return found;
  }

  /** The bytes of the stretches whose middle lies inside {@code range}. */
  long bytesInside(TimeRange range) {
    int from = countWhile(byMiddle, other -> other.middle() <= (double) range.min());
    int to = countWhile(byMiddle, other -> other.middle() < (double) range.max());
    return Math.max(0, bytesBefore[to] - bytesBefore[from]);
  }

  private static int countWhile(List<Stretch> sorted, Predicate<TimeRange> holds) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (holds.test(sorted.get(middle).range())) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
