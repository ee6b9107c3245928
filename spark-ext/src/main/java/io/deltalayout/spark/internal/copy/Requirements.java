package io.deltalayout.spark.internal.copy;

import io.deltalayout.plan.copy.Requirement;
import io.deltalayout.plan.copy.Requirement.Kind;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/** Restates a constraint as requirements that the source's statistics may prove. */
final class Requirements {
  private final TableState source;
  private final StructType sourceSchema;

  private Requirements(TableState source, StructType sourceSchema) {
    this.source = source;
    this.sourceSchema = sourceSchema;
  }

  /** Empty unless the resolved condition is a conjunction of IS NOT NULL and numeric limits. */
  static Optional<List<Requirement>> of(
      Expression condition, TableState source, StructType schema) {
    return new Requirements(source, schema).restate(condition);
  }

  private Optional<List<Requirement>> restate(Expression condition) {
    if (condition instanceof And both) {
      return restate(both.left())
          .flatMap(
              left ->
                  restate(both.right())
                      .map(right -> Stream.concat(left.stream(), right.stream()).toList()));
    }
    if (condition instanceof IsNotNull notNull) {
      return column(notNull.child()).map(column -> List.of(Requirement.notNull(column)));
    }
    if (condition instanceof BinaryComparison is) {
      return switch (is.symbol()) {
        case ">" -> ordered(is.right(), is.left(), Kind.ABOVE, Kind.BELOW);
        case "<" -> ordered(is.left(), is.right(), Kind.ABOVE, Kind.BELOW);
        case ">=" -> ordered(is.right(), is.left(), Kind.AT_LEAST, Kind.AT_MOST);
        case "<=" -> ordered(is.left(), is.right(), Kind.AT_LEAST, Kind.AT_MOST);
        default -> Optional.empty();
      };
    }
    return Optional.empty();
  }

  private Optional<List<Requirement>> ordered(
      Expression low, Expression high, Kind ofHigh, Kind ofLow) {
    return limited(high, ofHigh, low).or(() -> limited(low, ofLow, high)).map(List::of);
  }

  private Optional<Requirement> limited(Expression value, Kind kind, Expression limit) {
    return column(value)
        .flatMap(column -> number(limit).map(number -> new Requirement(column, kind, number)));
  }

  private Optional<TableColumn> column(Expression value) {
    if (value instanceof Cast cast && keepsNumbers(cast.child().dataType(), cast.dataType())) {
      return column(cast.child());
    }
    if (value instanceof Attribute column) {
      return StoredColumns.field(sourceSchema, column.name())
          .filter(had -> had.dataType().equals(column.dataType()))
          .flatMap(had -> source.schema().find(had.name()));
    }
    return Optional.empty();
  }

  private static boolean keepsNumbers(DataType from, DataType to) {
    boolean rounds = to instanceof FloatType || to instanceof DoubleType;
    return from instanceof NumericType
        && to instanceof NumericType
        && Cast.canUpCast(from, to)
        && (!rounds || from instanceof FloatType);
  }

  /** Catalyst holds dates and timestamps as whole numbers, in the units of our statistics. */
  private static Optional<BigDecimal> number(Expression limit) {
    Object value = limit.foldable() ? limit.eval(null) : null;
    if (value instanceof Decimal decimal) {
      return Optional.of(decimal.toJavaBigDecimal());
    }
    if (value instanceof Double || value instanceof Float) {
      double real = ((Number) value).doubleValue();
      return Double.isFinite(real) ? Optional.of(new BigDecimal(real)) : Optional.empty();
    }
    return value instanceof Number whole
        ? Optional.of(BigDecimal.valueOf(whole.longValue()))
        : Optional.empty();
  }
}
