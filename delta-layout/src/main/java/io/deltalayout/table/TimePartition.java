package io.deltalayout.table;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One hour, day, month or year of a table: what a decorator names.
 *
 * @param start in UTC; empty for the partition of NULL times
 */
public record TimePartition(PartitionUnit unit, Optional<LocalDateTime> start) {
  private static final String NULL_ID = "__NULL__";
  private static final DateTimeFormatter HOUR_ID =
      DateTimeFormatter.ofPattern("uuuuMMddHH", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** The first hour of a year, to complete a coarser id from its end. */
  private static final String FIRST_HOUR = "0001010100";

  public TimePartition {
    start = start.map(unit::floor);
  }

  public static TimePartition holding(Instant time, PartitionUnit unit) {
    return new TimePartition(unit, Optional.of(LocalDateTime.ofInstant(time, ZoneOffset.UTC)));
  }

  /** Reads a decorator without its {@code $}; empty unless it names a real time in this unit. */
  public static Optional<TimePartition> parse(String id, PartitionUnit unit) {
    if (id.equalsIgnoreCase(NULL_ID)) {
      return Optional.of(new TimePartition(unit, Optional.empty()));
    }
    if (id.length() != unit.decoratorForm().length()) {
      return Optional.empty();
    }
    try {
      LocalDateTime start = LocalDateTime.parse(id + FIRST_HOUR.substring(id.length()), HOUR_ID);
      return Optional.of(new TimePartition(unit, Optional.of(start)));
    } catch (DateTimeException noSuchTime) {
      return Optional.empty();
    }
  }

  public String id() {
    int finerDigits = FIRST_HOUR.length() - unit.decoratorForm().length();
    return start
        .map(HOUR_ID::format)
        .map(hour -> hour.substring(0, hour.length() - finerDigits))
        .orElse(NULL_ID);
  }

  /** Not for the partition of NULL times. */
  public Instant startInstant() {
    return start.orElseThrow().toInstant(ZoneOffset.UTC);
  }

  /** The first instant after the partition. */
  public Optional<Instant> end() {
    return start.map(time -> time.plus(1, unit.length()).toInstant(ZoneOffset.UTC));
  }

  /** For a TIMESTAMP of either kind in microseconds, or a DATE in days. */
  public static TimePartition holding(long time, ColumnKind type, PartitionUnit unit) {
    return holding(
        Instant.EPOCH.plus(time, type == ColumnKind.DATE ? ChronoUnit.DAYS : ChronoUnit.MICROS),
        unit);
  }

  /** The values of the stored columns, as the log spells them. */
  public List<@Nullable String> storedValues() {
    String date = start.map(at -> at.toLocalDate().toString()).orElse(null);
    return unit == PartitionUnit.HOURS
        ? Arrays.asList(date, start.map(at -> Integer.toString(at.getHour())).orElse(null))
        : Collections.singletonList(date);
  }
}
