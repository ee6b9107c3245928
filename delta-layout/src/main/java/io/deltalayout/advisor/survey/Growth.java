package io.deltalayout.advisor.survey;

import io.deltalayout.table.LayoutProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.LongStream;

/** How fast a table grows, from when its live files and partitions arrived. */
public record Growth(double bytesPerDay, double partitionsPerDay, Optional<Duration> expiry) {
  private static final int WINDOW_DAYS = 90;
  private static final int FEWEST_ACTIVE_DAYS = 3;
  private static final int DAYS_A_YEAR = 365;

  /** A backfill or a rewrite counts as at most this many ordinary days. */
  private static final int BUSIEST_DAY = 3;

  /** Empty unless files arrived on at least three of the last 90 days, the first load aside. */
  public static Optional<Growth> of(Survey survey, Instant now) {
    long today = day(now.toEpochMilli());
    long firstLoad =
        survey.partitions().stream()
            .mapToLong(size -> day(size.firstArrivalMillis()))
            .min()
            .orElse(today);
    long from = Math.max(firstLoad + 1, today - WINDOW_DAYS);
    int days = (int) Math.max(0, today - from);
    long[] bytes = new long[days];
    long[] partitions = new long[days];
    survey.files().forEach(file -> add(bytes, day(file.arrivedAtMillis()) - from, file.bytes()));
    if (survey.partitionCount() > 0) {
      survey
          .partitions()
          .forEach(size -> add(partitions, day(size.firstArrivalMillis()) - from, 1));
    }
    if (active(bytes).count() < FEWEST_ACTIVE_DAYS) {
      return Optional.empty();
    }
    return Optional.of(
        new Growth(
            perDay(bytes),
            perDay(partitions),
            survey.table().get(LayoutProperty.PARTITION_EXPIRATION)));
  }

  private static long day(long epochMillis) {
    return Math.floorDiv(epochMillis, Duration.ofDays(1).toMillis());
  }

  private static void add(long[] byDay, long day, long amount) {
    if (day >= 0 && day < byDay.length) {
      byDay[(int) day] += amount;
    }
  }

  private static LongStream active(long[] byDay) {
    return Arrays.stream(byDay).filter(amount -> amount > 0);
  }

  private static double perDay(long[] byDay) {
    long most = BUSIEST_DAY * Survey.median(active(byDay));
    return (double) active(byDay).map(amount -> Math.min(amount, most)).sum() / byDay.length;
  }

  public long bytesInAYear(long bytesNow) {
    return inAYear(bytesNow, bytesPerDay);
  }

  public long partitionsInAYear(long partitionsNow) {
    return inAYear(partitionsNow, partitionsPerDay);
  }

  private long inAYear(long now, double perDay) {
    double kept =
        expiry
            .map(age -> Math.max((double) now, perDay * age.toHours() / 24))
            .orElse(Double.MAX_VALUE);
    return Math.round(Math.min(now + perDay * DAYS_A_YEAR, kept));
  }
}
