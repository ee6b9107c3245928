package io.deltalayout.spark.delta;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.StructType;

/** Delta stores a CHAR(n) value as it was given, and Spark pads it to its length when it reads. */
public final class Padding {
  private Padding() {}

  public static boolean appliesTo(StructType columns) {
    return columns.exists(
        field ->
            CharVarcharUtils.getRawType(field.metadata())
                .exists(type -> type.existsRecursively(CharType.class::isInstance)));
  }

  /** A resolved expression of stored values, with those as a SELECT would see them. */
  public static Expression asSelected(Expression expression) {
    return SQLConf.get().readSideCharPadding()
        ? Expressions.replace(
            expression,
            node ->
                node instanceof Attribute column
                    ? CharVarcharUtils.addPaddingForScan(column)
                    : node)
        : expression;
  }
}
