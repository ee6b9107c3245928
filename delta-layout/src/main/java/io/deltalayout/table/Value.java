package io.deltalayout.table;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Optional;

/** A bound in a file's statistics. Values of one column are of one kind, ordered as Spark does. */
public sealed interface Value extends Comparable<Value>, Serializable {
  /** Reads a bound or a partition value. Empty for a spelling that is not the usual one. */
  static Optional<Value> parse(String text, ColumnKind type) {
    try {
      return Optional.ofNullable(
          switch (type) {
            case BOOLEAN ->
                text.equals("true") ? new Whole(1) : text.equals("false") ? new Whole(0) : null;
            case INTEGER -> new Whole(Long.parseLong(text));
            case FLOAT -> new Real(Float.parseFloat(text));
            case DOUBLE -> new Real(Double.parseDouble(text));
            case DECIMAL -> new Decimal(new BigDecimal(text));
            case STRING -> new Text(text);
            case DATE -> new Whole(TimeText.epochDay(text));
            case TIMESTAMP, TIMESTAMP_NTZ -> new Whole(TimeText.epochMicros(text));
            case BINARY, OTHER -> null;
          });
    } catch (NumberFormatException | DateTimeException | ArithmeticException notOfThisType) {
      return Optional.empty();
    }
  }

  /** Integers, booleans as 0 and 1, dates as epoch days and timestamps as epoch microseconds. */
  record Whole(long value) implements Value {
    @Override
    public int compareTo(Value other) {
      return Long.compare(value, ((Whole) other).value);
    }
  }

  /** NaN is the greatest value, and the two zeros are equal. */
  record Real(double value) implements Value {
    @Override
    public int compareTo(Value other) {
      double that = ((Real) other).value;
      return value == that ? 0 : Double.compare(value, that);
    }
  }

  record Decimal(BigDecimal value) implements Value {
    @Override
    public int compareTo(Value other) {
      return value.compareTo(((Decimal) other).value);
    }
  }

  /** Ordered by code point, which is the order of UTF-8 bytes and not that of Java's chars. */
  record Text(String value) implements Value {
    @Override
    public int compareTo(Value other) {
      String that = ((Text) other).value;
      int shared = Math.min(value.length(), that.length());
      for (int i = 0; i < shared; i++) {
        if (value.charAt(i) != that.charAt(i)) {
          return Integer.compare(value.codePointAt(i), that.codePointAt(i));
        }
      }
      return Integer.compare(value.length(), that.length());
    }
  }
}
