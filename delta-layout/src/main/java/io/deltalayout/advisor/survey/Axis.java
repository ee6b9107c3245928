package io.deltalayout.advisor.survey;

import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.TimeText;
import io.deltalayout.table.Value;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Puts a column's values on a line, in their order. Every time is in epoch microseconds.
 *
 * @param sharedPrefix what all of a string column's bounds start with, and so tells them apart by
 *     nothing
 */
public record Axis(ColumnKind type, String sharedPrefix) {
  public static final double DAY_MICROS = 86_400e6;

  /** Seven characters of seven bits fit a double's 53 bits. */
  private static final int CHARS_KEPT = 7;

  private static final int CHAR_VALUES = 128;

  static Axis of(ColumnKind type, List<Value> bounds) {
    if (type != ColumnKind.STRING || bounds.isEmpty()) {
      return new Axis(type, "");
    }
    String first = ((Value.Text) Collections.min(bounds)).value();
    String last = ((Value.Text) Collections.max(bounds)).value();
    int differs = Arrays.mismatch(first.toCharArray(), last.toCharArray());
    return new Axis(type, differs < 0 ? first : first.substring(0, differs));
  }

  double position(Value value) {
    if (value instanceof Value.Whole whole) {
      return type == ColumnKind.DATE ? whole.value() * DAY_MICROS : (double) whole.value();
    } else if (value instanceof Value.Real real) {
      return Double.isNaN(real.value()) ? Double.POSITIVE_INFINITY : real.value();
    } else if (value instanceof Value.Decimal decimal) {
      return decimal.value().doubleValue();
    }
    return textPosition(((Value.Text) value).value());
  }

  /** Reads a partition value or a query's constant. Times with no offset are UTC. */
  public OptionalDouble position(String text) {
    try {
      return switch (type) {
        case STRING -> OptionalDouble.of(textPosition(text));
        case BOOLEAN -> OptionalDouble.of(Boolean.parseBoolean(text) ? 1 : 0);
        case INTEGER, FLOAT, DOUBLE, DECIMAL -> OptionalDouble.of(Double.parseDouble(text));
        case DATE, TIMESTAMP, TIMESTAMP_NTZ -> {
          double micros = (double) TimeText.epochMicros(text);
          yield OptionalDouble.of(type == ColumnKind.DATE ? startOfDay(micros) : micros);
        }
        case BINARY, OTHER -> OptionalDouble.empty();
      };
    } catch (NumberFormatException | DateTimeException | ArithmeticException notOfThisType) {
      return OptionalDouble.empty();
    }
  }

  private double textPosition(String text) {
    if (!text.startsWith(sharedPrefix)) {
      return text.compareTo(sharedPrefix) < 0 ? -1 : Math.pow(CHAR_VALUES, CHARS_KEPT);
    }
    double position = 0;
    for (int i = sharedPrefix.length(); i < sharedPrefix.length() + CHARS_KEPT; i++) {
      int digit = i < text.length() ? Math.min(text.charAt(i), CHAR_VALUES - 1) : 0;
      position = position * CHAR_VALUES + digit;
    }
    return position;
  }

  /** The stretch of the value at a position: a date its whole day, an integer up to the next. */
  public Span cell(double position) {
    return switch (type) {
      case DATE -> day(position);
      case INTEGER, BOOLEAN ->
          new Span(
              Math.floor(position), Math.max(position, Math.nextDown(Math.floor(position) + 1)));
      default -> new Span(position, position);
    };
  }

  /** The UTC day that holds a time. */
  public static Span day(double micros) {
    return new Span(startOfDay(micros), Math.nextDown(startOfDay(micros) + DAY_MICROS));
  }

  private static boolean isMidnight(double micros) {
    return Double.isInfinite(micros) || startOfDay(micros) == micros;
  }

  public static boolean isWholeDays(Span span) {
    return isMidnight(span.low()) && isMidnight(Math.nextUp(span.high()));
  }

  private static double startOfDay(double micros) {
    return Math.floor(micros / DAY_MICROS) * DAY_MICROS;
  }

  public static LocalDateTime time(double micros) {
    return LocalDateTime.ofInstant(
        Instant.EPOCH.plus((long) Math.floor(micros), ChronoUnit.MICROS), ZoneOffset.UTC);
  }
}
