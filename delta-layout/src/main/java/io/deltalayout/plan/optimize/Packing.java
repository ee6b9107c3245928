package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.TimeRange;
import io.deltalayout.cluster.TimeScale;
import java.util.ArrayList;
import java.util.List;

/** Cuts a row of neighbours into bins of a wanted size, at calendar boundaries where it can. */
record Packing(TimeScale scale, double minBytes, double idealBytes, double maxBytes, int maxItems) {
  /** A writer's last rows of a day may run this share of its files' width into the next. */
  private static final double BOUNDARY_SLACK = 0.02;

  List<List<Stretch>> bins(List<Stretch> neighbours) {
    List<List<Stretch>> bins = new ArrayList<>();
    int start = 0;
    while (start < neighbours.size()) {
      int end = endOfBin(neighbours, start);
      bins.add(neighbours.subList(start, end));
      start = end;
    }
    return bins;
  }

  // Cuts at midnight even if the bin is then short: a file that holds parts of Monday and Tuesday
  // is read by the queries of both days.
  private int endOfBin(List<Stretch> items, int start) {
    int best = start + 1;
    double bestScore = Double.NEGATIVE_INFINITY;
    double bytes = (double) items.get(start).bytes();
    for (int end = start + 1; bytes <= maxBytes && end - start <= maxItems; end++) {
      if (end == items.size()) {
        return end;
      }
      int roundness = bytes < minBytes ? -1 : roundness(items.get(end - 1), items.get(end));
      double score = roundness - Math.abs(bytes - idealBytes) / maxBytes;
      if (score >= bestScore) {
        best = end;
        bestScore = score;
      }
      bytes += (double) items.get(end).bytes();
    }
    return best;
  }

  private int roundness(Stretch before, Stretch after) {
    long end = before.range().max();
    long start = after.range().min();
    long slack = (long) (BOUNDARY_SLACK * Math.min(before.range().width(), after.range().width()));
    return scale.roundest(new TimeRange(end + 1 - slack, start + slack), start).roundness();
  }
}
