package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.Axis;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.Span;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.table.PartitionUnit;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Cuts a table into the partitions of a time unit. */
final class TimeBuckets {
  /** Between sampled files lie others that were not kept, so time is smoothed over this many. */
  private static final int SMOOTHED_FILES = 20;

  private TimeBuckets() {}

  /** The bytes of each partition that holds any. */
  static long[] sizes(Survey survey, ColumnSpread time, PartitionUnit unit) {
    double step = survey.isSampled() ? (double) SMOOTHED_FILES / survey.sample().size() : 0;

    long tableBytes = survey.bytes();
    LongStream.Builder sizes = LongStream.builder();
    Span bucket = Span.ALL;
    int first = 0;
    for (int point = 0; point < ColumnSpread.POINTS; point++) {
      double micros = smoothed(time, (point + 0.5) / ColumnSpread.POINTS, step);
      if (point == 0 || micros > bucket.high()) {
        if (point > 0) {
          sizes.add(bytesOf(point - first, tableBytes));
        }
        bucket = holding(micros, unit);
        first = point;
      }
    }
    return sizes.add(bytesOf(ColumnSpread.POINTS - first, tableBytes)).build().toArray();
  }

  /** Rounds down, so that a partition just under a limit is never taken for one over it. */
  private static long bytesOf(int points, long tableBytes) {
    return Math.round((points - 0.5) / ColumnSpread.POINTS * tableBytes);
  }

  private static double smoothed(ColumnSpread time, double share, double step) {
    if (step == 0) {
      return time.quantile(share);
    }
    double from = Math.floor(share / step) * step;
    double low = time.quantile(from);
    return low + (time.quantile(from + step) - low) * (share - from) / step;
  }

  private static Span holding(double micros, PartitionUnit unit) {
    LocalDateTime start = unit.floor(Axis.time(micros));
    return new Span(micros(start), Math.nextDown(micros(start.plus(1, unit.length()))));
  }

  private static double micros(LocalDateTime time) {
    return time.toEpochSecond(ZoneOffset.UTC) * 1e6;
  }

  /** Widens a range to the bounds of the partitions that it touches. */
  static Span widen(Span span, ColumnSpread time, PartitionUnit unit) {
    Span held = span.intersect(new Span(time.quantile(0), time.quantile(1)));
    return held.isEmpty() ? held : holding(held.low(), unit).union(holding(held.high(), unit));
  }

  /** The share of the bytes in files that span partitions, or may. */
  static double straddlingShare(ColumnSpread time, PartitionUnit unit) {
    Predicate<Span> isInside =
        span -> span.isEmpty() || holding(span.low(), unit).high() >= span.high();
    return time.meanByBytes(i -> time.spanOf(i).filter(isInside).isPresent() ? 0 : 1);
  }
}
