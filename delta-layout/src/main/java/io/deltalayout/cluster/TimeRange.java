package io.deltalayout.cluster;

import io.deltalayout.stats.Bounds;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.Value;
import java.util.Optional;

/** The least and greatest time in some files, in the time column's own unit. */
public record TimeRange(long min, long max) {
  /** Empty where statistics are missing or every time is NULL. */
  public static Optional<TimeRange> of(LoggedStats stats) {
    return of(stats.min(), stats.max());
  }

  /** Wide enough to hold every time for certain. */
  public static Optional<TimeRange> of(Bounds bounds) {
    return of(bounds.low(), bounds.high());
  }

  private static Optional<TimeRange> of(Optional<Value> low, Optional<Value> high) {
    return low.orElse(null) instanceof Value.Whole min
            && high.orElse(null) instanceof Value.Whole max
            && min.value() <= max.value()
        ? Optional.of(new TimeRange(min.value(), max.value()))
        : Optional.empty();
  }

  public double width() {
    return (double) max - (double) min;
  }

  public double middle() {
    return (double) min + width() / 2;
  }

  public TimeRange span(TimeRange other) {
    return new TimeRange(Math.min(min, other.min), Math.max(max, other.max));
  }

  /** The two may have the share {@code slack} of the narrower in common all the same. */
  public boolean overlaps(TimeRange other, double slack) {
    double common = (double) Math.min(max, other.max) - (double) Math.max(min, other.min);
    return min < other.max && other.min < max && common >= slack * Math.min(width(), other.width());
  }
}
