package io.deltalayout.stats;

import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.Field;
import io.deltalayout.table.FileStats;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimeText;
import io.deltalayout.table.Value;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is certain of one column in one file. The log's own figures are cut, rounded or stale in
 * several ways, and these are widened to allow for each.
 *
 * @param low no value is less; empty if nothing is known
 * @param high no value is greater, NaN aside
 * @param mayHoldNaN to Spark NaN is the greatest number, and some writers leave it out of the
 *     maximum
 */
public record Bounds(
    Optional<Value> low,
    Optional<Value> high,
    boolean mayHoldValue,
    boolean mayHoldNull,
    boolean mayHoldNaN) {
  /** Delta cuts timestamps to milliseconds. */
  private static final long CUT_MICROS = 999;

  /** Until 1972 some zones' offsets had seconds, which Delta's statistics leave out. */
  private static final long WHOLE_MINUTE_ZONES_SINCE = TimeText.epochMicros("1973-01-01");

  private static final long MINUTE_MICROS = 60_000_000;

  /** Some writers cut a string's maximum to 32 characters, and add too little or nothing. */
  private static final int TRUSTED_CHARS = 31;

  /** Some writers pass a decimal through a double, which keeps only so many digits. */
  private static final int DOUBLE_DIGITS = 15;

  /** Reads these columns of a table's files, from statistics or from partition values. */
  public static Function<DataFile, List<Bounds>> reader(
      TableState table, List<TableColumn> columns) {
    StatsReader reader = new StatsReader(columns);
    List<Field> fields = columns.stream().map(table.schema()::fieldOf).toList();
    return file -> {
      FileStats stats = reader.read(file);
      List<Bounds> bounds = new ArrayList<>();
      for (int i = 0; i < columns.size(); i++) {
        ColumnKind type = columns.get(i).type();
        int position = table.partitioning().columns().indexOf(columns.get(i));
        bounds.add(
            position >= 0
                ? ofPartition(file.partition().values().get(position), type)
                : of(fields.get(i), type, stats.columns().get(i), stats.rows()));
      }
      return bounds;
    };
  }

  private static Bounds ofPartition(@Nullable String text, ColumnKind type) {
    Optional<Value> value = Optional.ofNullable(text).flatMap(given -> Value.parse(given, type));
    // Spark reads a spelling that it does not know as NULL.
    return new Bounds(value, value, text != null, value.isEmpty(), false);
  }

  /** Once rows are deleted, a count of NULLs holds only if it is none or all. */
  private static Bounds of(Field field, ColumnKind type, LoggedStats stats, OptionalLong rows) {
    return new Bounds(
        stats.min().flatMap(min -> widened(min, -1, field, type)),
        stats.max().flatMap(max -> widened(max, 1, field, type)),
        rows.isEmpty() || (rows.getAsLong() > 0 && !rows.equals(stats.nulls())),
        !stats.nulls().equals(OptionalLong.of(0)) && !rows.equals(OptionalLong.of(0)),
        type == ColumnKind.FLOAT || type == ColumnKind.DOUBLE);
  }

  /** {@code outwards} is -1 for a minimum and 1 for a maximum. */
  private static Optional<Value> widened(Value bound, int outwards, Field field, ColumnKind type) {
    if (bound instanceof Value.Text text) {
      return outwards < 0 ? Optional.of(new Value.Text(intact(text.value()))) : above(text.value());
    } else if (bound instanceof Value.Real real) {
      // A FLOAT's bounds are printed with too few digits to bound it as a DOUBLE.
      double error =
          field.traits().earlierTypes().contains("float") && Double.isFinite(real.value())
              ? Math.ulp((float) real.value())
              : 0;
      return Optional.of(real.value() + outwards * error)
          .filter(value -> !value.isNaN())
          .map(Value.Real::new);
    } else if (bound instanceof Value.Decimal decimal && field.precision() > DOUBLE_DIGITS) {
      BigDecimal error = decimal.value().abs().movePointLeft(DOUBLE_DIGITS);
      return Optional.of(
          new Value.Decimal(decimal.value().add(outwards < 0 ? error.negate() : error)));
    } else if (bound instanceof Value.Whole time && type.isTime() && type != ColumnKind.DATE) {
      boolean isShifted = type == ColumnKind.TIMESTAMP && time.value() < WHOLE_MINUTE_ZONES_SINCE;
      long error = (outwards > 0 ? CUT_MICROS : 0) + (isShifted ? MINUTE_MICROS : 0);
      long moved = time.value() + outwards * error;
      return Optional.<Value>of(new Value.Whole(moved))
          .filter(value -> value.compareTo(bound) * outwards >= 0);
    }
    return Optional.of(bound);
  }

  /** Up to where the text was cut, or where decoding met bytes that are no UTF-8. */
  private static String intact(String text) {
    int end = Math.min(text.length(), TRUSTED_CHARS);
    int replaced = text.indexOf('\uFFFD');
    end = replaced < 0 ? end : Math.min(end, replaced);
    return text.substring(
        0, end > 0 && Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end);
  }

  private static Optional<Value> above(String max) {
    String start = intact(max);
    if (start.length() == max.length()) {
      return Optional.of(new Value.Text(max));
    }
    // Raising a character gives a text above all that start with those before it and it.
    for (int end = start.length() - 1; end >= 0; end--) {
      if (start.charAt(end) < Character.MIN_SURROGATE - 1) {
        return Optional.of(
            new Value.Text(start.substring(0, end) + (char) (start.charAt(end) + 1)));
      }
    }
    return Optional.empty();
  }

  /** The value of every row that is not NULL, if there can be but one. */
  public Optional<Value> onlyValue() {
    return low.filter(
        least -> !mayHoldNaN && high.filter(most -> most.compareTo(least) == 0).isPresent());
  }
}
