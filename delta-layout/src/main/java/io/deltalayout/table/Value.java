package io.deltalayout.table;

import java.io.Serializable;
import java.math.BigDecimal;

/** A bound in a file's statistics. Values of one column are of one kind, ordered as Spark does. */
public sealed interface Value extends Comparable<Value>, Serializable {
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
