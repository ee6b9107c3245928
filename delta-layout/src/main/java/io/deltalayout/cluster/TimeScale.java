package io.deltalayout.cluster;

import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.TableColumn;
import java.time.LocalDate;
import java.util.stream.LongStream;

/** The UTC calendar in the unit of a time column's values. */
public enum TimeScale {
  MICROSECONDS(86_400_000_000L),
  DAYS(1),
  /** A counter, such as an id, which has no calendar. */
  NUMBERS(0);

  private static final int MINUTES_PER_DAY = 1440;
  private static final long[] STEP_MINUTES = {1, 5, 15, 60, 180, 360, MINUTES_PER_DAY};
  private static final long MAX_CALENDAR_DAY = LocalDate.of(9999, 1, 1).toEpochDay();

  /**
   * A time to cut at.
   *
   * @param roundness higher for a month's start than for a day's, and so on; 0 for no boundary
   */
  public record Boundary(long time, int roundness) {}

  private final long perDay;

  TimeScale(long perDay) {
    this.perDay = perDay;
  }

  public static TimeScale of(TableColumn time) {
    return time.type() == ColumnKind.DATE ? DAYS : time.type().isTime() ? MICROSECONDS : NUMBERS;
  }

  public double oneDay() {
    return this == NUMBERS ? Double.POSITIVE_INFINITY : (double) perDay;
  }

  /** The roundest time in the window, and of equally round ones the nearest to the ideal. */
  public Boundary roundest(TimeRange window, long ideal) {
    Boundary best = new Boundary(ideal, 0);
    if (!isOnCalendar(ideal)) {
      return best;
    }
    LocalDate month = LocalDate.ofEpochDay(Math.floorDiv(ideal, perDay)).withDayOfMonth(1);
    long[][] around = {
      around(ideal, step(1)),
      around(ideal, step(60)),
      around(ideal, perDay),
      {month.toEpochDay() * perDay, month.plusMonths(1).toEpochDay() * perDay}
    };
    for (int i = 0; i < around.length; i++) {
      int nearer = ideal - around[i][0] <= around[i][1] - ideal ? 0 : 1;
      for (long time : new long[] {around[i][1 - nearer], around[i][nearer]}) {
        if (window.min() <= time && time <= window.max()) {
          best = new Boundary(time, i + 1);
        }
      }
    }
    return best;
  }

  /** Evenly spaced boundaries that enclose {@code range} in about {@code most} steps or fewer. */
  long[] grid(TimeRange range, int most) {
    if (!isOnCalendar(range.min()) || !isOnCalendar(range.max())) {
      return new long[0];
    }
    long step = step(STEP_MINUTES[0]);
    for (int i = 1; range.width() / (double) step > most; i++) {
      step = i < STEP_MINUTES.length ? step(STEP_MINUTES[i]) : step * 2;
    }
    long length = step;
    return LongStream.rangeClosed(
            Math.floorDiv(range.min(), step), Math.floorDiv(range.max(), step) + 1)
        .map(steps -> steps * length)
        .toArray();
  }

  private boolean isOnCalendar(long time) {
    return this != NUMBERS && -MAX_CALENDAR_DAY < time / perDay && time / perDay < MAX_CALENDAR_DAY;
  }

  private long step(long minutes) {
    return Math.max(1, perDay * minutes / MINUTES_PER_DAY);
  }

  private static long[] around(long time, long step) {
    long before = Math.floorDiv(time, step) * step;
    return new long[] {before, before + step};
  }
}
