package io.deltalayout.spark.internal.catalyst;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.StringRPad;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Delta stores a CHAR(n) value as it was given, and Spark pads it to its length when it reads. */
public final class Padding {
  private Padding() {}

  public static boolean appliesTo(StructType columns) {
    return Stream.of(columns.fields()).anyMatch(Padding::appliesTo);
  }

  public static boolean appliesTo(StructField column) {
    return paddedType(column).isPresent();
  }

  /** Whether a value stored in the first column could read differently in the second. */
  public static boolean differs(StructField from, StructField into) {
    return paddedType(from).isPresent() && !paddedType(from).equals(paddedType(into));
  }

  private static Optional<DataType> paddedType(StructField field) {
    return Scala.optional(CharVarcharUtils.getRawType(field.metadata()))
        .filter(type -> type.existsRecursively(CharType.class::isInstance));
  }

  /** A resolved expression of stored values, with those as a SELECT would see them. */
  public static Expression asSelected(Expression expression) {
    return SQLConf.get().readSideCharPadding()
        ? Exprs.replaceColumns(expression, Padding::padded)
        : expression;
  }

  /** Whether a SELECT gives other values than those stored. */
  public static boolean changes(Expression expression) {
    return !asSelected(expression).equals(expression);
  }

  /** A column, by name, as a SELECT would see it. */
  public static Expression asSelected(StructField column) {
    return Exprs.byName(asSelected(Exprs.attribute(column)));
  }

  /** Spark's own padding has no form in SQL, in which Delta takes some conditions. */
  private static Expression padded(Attribute column) {
    Expression node = CharVarcharUtils.addPaddingForScan(column);
    return node instanceof StaticInvoke call && call.functionName().equals("readSidePadding")
        ? new StringRPad(call.arguments().head(), call.arguments().last(), Plans.literal(" "))
        : node;
  }
}
