package io.deltalayout.spark.internal.copy;

import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.IdentityColumn;
import org.apache.spark.sql.types.StructField;

/** Questions about the fields of a table's schema. */
final class Fields {
  private Fields() {}

  static boolean isComputed(StructField field) {
    return GeneratedColumn.getGenerationExpression(field).isDefined()
        || ColumnWithDefaultExprUtils.isIdentityColumn(field);
  }

  static boolean refusesGivenValues(StructField field) {
    return ColumnWithDefaultExprUtils.isIdentityColumn(field)
        && !IdentityColumn.allowExplicitInsert(field);
  }
}
