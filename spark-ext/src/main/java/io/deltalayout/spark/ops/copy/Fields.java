package io.deltalayout.spark.ops.copy;

import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.IdentityColumn;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Questions about the fields of a table's schema. */
final class Fields {
  private Fields() {}

  /** Ignores letter case, as Delta does. */
  static Optional<StructField> find(StructType struct, String name) {
    return Arrays.stream(struct.fields()).filter(f -> f.name().equalsIgnoreCase(name)).findFirst();
  }

  static boolean isComputed(StructField field) {
    return GeneratedColumn.getGenerationExpression(field).isDefined()
        || ColumnWithDefaultExprUtils.isIdentityColumn(field);
  }

  static boolean refusesGivenValues(StructField field) {
    return ColumnWithDefaultExprUtils.isIdentityColumn(field)
        && !IdentityColumn.allowExplicitInsert(field);
  }
}
