package io.deltalayout.table;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;

/** The ways that Delta's writers spell dates and timestamps in the log. */
public final class TimeText {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .appendOffsetId()
          .toFormatter(Locale.ROOT);

  private TimeText() {}

  public static long epochDay(String date) {
    return LocalDate.parse(date).toEpochDay();
  }

  /** Reads a text with no offset as UTC, which is how Spark holds a TIMESTAMP_NTZ. */
  public static long epochMicros(String timestamp) {
    return epochMicros(instant(timestamp, ZoneOffset.UTC));
  }

  public static long epochMicros(Instant instant) {
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond(), 1_000_000L), instant.getNano() / 1_000);
  }

  /** Accepts a space or a {@code T}; {@code zone} applies where the text gives no offset. */
  public static Instant instant(String timestamp, ZoneId zone) {
    TemporalAccessor parsed = TIMESTAMP.parse(timestamp.replace(' ', 'T'));
    LocalTime time = parsed.query(TemporalQueries.localTime());
    ZoneOffset offset = parsed.query(TemporalQueries.offset());
    return LocalDate.from(parsed)
        .atTime(Objects.requireNonNullElse(time, LocalTime.MIDNIGHT))
        .atZone(offset == null ? zone : offset)
        .toInstant();
  }
}
