package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartitioning;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Floor;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.SecondsToTimestamp;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * {@code _PARTITIONTIME} and {@code _PARTITIONDATE} as expressions of the stored columns. They are
 * plain arithmetic, so they mean the same in every zone, also after a round trip through SQL text.
 */
public final class PseudoColumns {
  private PseudoColumns() {}

  public static boolean isPseudo(String name) {
    return isTime(name) || name.equalsIgnoreCase(TimePartitioning.PARTITION_DATE);
  }

  public static boolean isTime(String name) {
    return name.equalsIgnoreCase(TimePartitioning.PARTITION_TIME);
  }

  /** Those that the table has, less any that a writer without the extension made a real column. */
  public static List<StructField> fields(TimePartitioning time, StructType stored) {
    return Stream.of(
            DataTypes.createStructField(
                TimePartitioning.PARTITION_TIME, DataTypes.TimestampType, true),
            DataTypes.createStructField(TimePartitioning.PARTITION_DATE, DataTypes.DateType, true))
        .filter(field -> isTime(field.name()) || time.hasPartitionDate())
        .filter(field -> StoredColumns.field(stored, field.name()).isEmpty())
        .toList();
  }

  /**
   * The value of one of them. A writer without the extension can store a day in mid-month or hour
   * 25, and such a row must belong to the same partition here as in listings.
   *
   * @param columns holds the stored columns
   */
  public static Expression value(
      String name, PartitionUnit unit, List<? extends Attribute> columns) {
    Expression date = Exprs.named(columns, TimePartitioning.DATE_COLUMN).orElseThrow();
    if (unit == PartitionUnit.HOURS) {
      Expression hour = Exprs.named(columns, TimePartitioning.HOUR_COLUMN).orElseThrow();
      Expression seconds = new Add(epochSeconds(date), times(hour, 3_600));
      Expression days = new Floor(new Divide(as(hour, DataTypes.DoubleType), Plans.literal(24.0)));
      return isTime(name)
          ? new SecondsToTimestamp(seconds)
          : new DateAdd(date, as(days, DataTypes.IntegerType));
    }
    Expression firstDay =
        switch (unit) {
          case MONTHS -> new TruncDate(date, Plans.literal("MM"));
          case YEARS -> new TruncDate(date, Plans.literal("YYYY"));
          default -> date;
        };
    return isTime(name) ? utcMidnight(firstDay) : firstDay;
  }

  public static Expression time(PartitionUnit unit, List<? extends Attribute> columns) {
    return value(TimePartitioning.PARTITION_TIME, unit, columns);
  }

  /** Replaces references to the pseudo columns by their values, with dates read as UTC days. */
  public static Expression substitute(
      Expression expression,
      List<? extends Attribute> pseudo,
      PartitionUnit unit,
      List<? extends Attribute> columns) {
    Set<ExprId> ids = Exprs.ids(pseudo);
    Set<ExprId> times = Exprs.ids(pseudo.stream().filter(p -> isTime(p.name())).toList());
    return Exprs.replaceColumns(
        new UtcDates(times).rewrite(expression),
        column -> ids.contains(column.exprId()) ? value(column.name(), unit, columns) : column);
  }

  public static Expression utcMidnight(Expression date) {
    return new SecondsToTimestamp(epochSeconds(date));
  }

  private static Expression epochSeconds(Expression date) {
    return times(new UnixDate(date), 86_400);
  }

  private static Expression times(Expression whole, long factor) {
    return new Multiply(as(whole, DataTypes.LongType), Plans.literal(factor));
  }

  private static Expression as(Expression number, DataType type) {
    return Exprs.cast(number, type, ZoneOffset.UTC);
  }
}
