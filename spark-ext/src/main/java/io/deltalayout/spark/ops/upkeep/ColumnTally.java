package io.deltalayout.spark.ops.upkeep;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;
import scala.math.Ordering;

/** The least and greatest value and the number of NULLs of one column in one file. */
final class ColumnTally {
  /** The values are Catalyst's, and absent if there were only NULLs. */
  record Result(@Nullable Object min, @Nullable Object max, long nulls) implements Serializable {}

  /** The common types of top-level columns are read directly, which is where the time goes. */
  private enum Access {
    LONG,
    INT,
    STRING,
    ANY
  }

  private final Expression column;
  private final int ordinal;
  private final Access access;
  private final @Nullable Ordering<Object> order;
  private long nulls;
  private long minWhole = Long.MAX_VALUE;
  private long maxWhole = Long.MIN_VALUE;
  private @Nullable Object min;
  private @Nullable Object max;

  /**
   * @param column bound to the rows
   */
  ColumnTally(Expression column, boolean hasBounds) {
    this.column = column;
    this.ordinal = column instanceof BoundReference top ? top.ordinal() : -1;
    this.access = ordinal < 0 ? Access.ANY : access(column.dataType());
    this.order = hasBounds ? TypeUtils.getInterpretedOrdering(column.dataType()) : null;
  }

  private static Access access(DataType type) {
    if (type instanceof LongType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType) {
      return Access.LONG;
    }
    if (type instanceof IntegerType || type instanceof DateType) {
      return Access.INT;
    }
    return type instanceof StringType ? Access.STRING : Access.ANY;
  }

  void add(InternalRow row) {
    if (access == Access.ANY) {
      addValue(column.eval(row));
    } else if (row.isNullAt(ordinal)) {
      nulls++;
    } else if (access == Access.STRING) {
      addValue(row.getUTF8String(ordinal));
    } else {
      long value = access == Access.LONG ? row.getLong(ordinal) : row.getInt(ordinal);
      minWhole = Math.min(minWhole, value);
      maxWhole = Math.max(maxWhole, value);
    }
  }

  private void addValue(@Nullable Object value) {
    if (value == null) {
      nulls++;
    } else if (order != null) {
      if (min == null || order.compare(value, min) < 0) {
        min = InternalRow.copyValue(value);
      }
      if (max == null || order.compare(value, max) > 0) {
        max = InternalRow.copyValue(value);
      }
    }
  }

  Result result() {
    if (minWhole > maxWhole) {
      return new Result(min, max, nulls);
    }
    return access == Access.LONG
        ? new Result(minWhole, maxWhole, nulls)
        : new Result((int) minWhole, (int) maxWhole, nulls);
  }
}
