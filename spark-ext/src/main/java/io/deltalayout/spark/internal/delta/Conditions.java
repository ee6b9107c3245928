package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.stats.Condition;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Restates resolved expressions as conditions that statistics can judge. */
public record Conditions(TableState table, StructType schema) {
  /** Parts that name no column of the table, or a column of another type, are opaque. */
  public Condition of(Expression node) {
    List<Expression> parts = Scala.list(node.children());
    if (node instanceof And || node instanceof Or) {
      List<Condition> both = parts.stream().map(this::of).toList();
      return node instanceof And ? new Condition.AllOf(both) : new Condition.AnyOf(both);
    } else if (node instanceof Not) {
      return new Condition.Negated(of(parts.get(0)));
    } else if (node instanceof IsNotNull) {
      return new Condition.Negated(of(new IsNull(parts.get(0))));
    } else if (node instanceof In || node instanceof InSet) {
      Expression value = parts.remove(0);
      if (node instanceof InSet in) {
        in.hset().foreach(item -> parts.add(new Literal(item, value.dataType())));
      }
      // A NULL in the list matches no row, but Negated must know that it is there.
      return new Condition.AnyOf(parts.stream().map(item -> of(new EqualTo(value, item))).toList());
    }
    Optional<Condition> restated = Optional.empty();
    if (node instanceof IsNull) {
      restated = column(parts.get(0)).map(Condition.NullTest::new);
    } else if (node instanceof EqualNullSafe) {
      // Unlike =, it is false and not NULL for a NULL.
      restated =
          compare(parts.get(0), "=", parts.get(1))
              .map(equal -> new Condition.AllOf(List.of(of(new IsNotNull(parts.get(0))), equal)));
    } else if (node instanceof BinaryComparison is) {
      restated =
          compare(is.left(), is.symbol(), is.right())
              .or(() -> compare(is.right(), mirrored(is.symbol()), is.left()));
    }
    return restated.orElseGet(Condition.Opaque::new);
  }

  /** The operator that means the same with its sides swapped. */
  static String mirrored(String operator) {
    return StringUtils.replaceChars(operator, "<>", "><");
  }

  private Optional<Condition> compare(Expression side, String operator, Expression limit) {
    Optional<TableColumn> column = column(side);
    return column
        .flatMap(found -> value(limit, found.type()))
        .map(value -> Condition.compare(column.get(), operator, value));
  }

  private Optional<TableColumn> column(Expression side) {
    if (side instanceof Cast cast && keepsNumbers(cast.child().dataType(), cast.dataType())) {
      return column(cast.child());
    }
    List<String> path = new ArrayList<>();
    Expression root = side;
    for (; root instanceof GetStructField field; root = field.child()) {
      path.add(0, field.extractFieldName());
    }
    if (!(root instanceof Attribute top)
        || StoredColumns.field(schema, top.name())
            .filter(had -> DataType.equalsIgnoreNullability(had.dataType(), top.dataType()))
            .isEmpty()) {
      return Optional.empty();
    }
    path.add(0, top.name());
    return table.schema().find(path);
  }

  private static boolean keepsNumbers(DataType from, DataType to) {
    boolean rounds = to instanceof FloatType || to instanceof DoubleType;
    return from instanceof NumericType
        && to instanceof NumericType
        && Cast.canUpCast(from, to)
        && (!rounds || from instanceof FloatType);
  }

  /** Catalyst holds dates and timestamps as whole numbers, in the units of our statistics. */
  private static Optional<Value> value(Expression limit, ColumnKind type) {
    Object value = limit.foldable() ? limit.eval(null) : null;
    if (value instanceof UTF8String text) {
      // Another collation has another order, and so have bytes that are no UTF-8.
      boolean isPlain =
          limit.dataType().equals(DataTypes.StringType)
              && UTF8String.fromString(text.toString()).equals(text);
      return isPlain ? Optional.of(new Value.Text(text.toString())) : Optional.empty();
    } else if (value instanceof Double || value instanceof Float) {
      return Optional.of(new Value.Real(((Number) value).doubleValue()));
    } else if (value instanceof Decimal exact) {
      return Value.parse(exact.toJavaBigDecimal().stripTrailingZeros().toPlainString(), type);
    }
    return value instanceof Number whole
        ? Value.parse(whole.toString(), type.isTime() ? ColumnKind.INTEGER : type)
        : Optional.empty();
  }
}
