package io.deltalayout.spark.internal.copy;

import io.deltalayout.plan.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.spark.internal.write.FileRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UpCast;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Reads source files as rows of the target: matched by name at every depth, cast as by INSERT. */
final class SourceRows {
  private SourceRows() {}

  /** Leaves out the columns that Delta's writer computes when they are absent. */
  static Dataset<Row> of(CopyJob job, List<PlannedFile> files) {
    List<Column> columns = new ArrayList<>();
    for (StructField wanted : job.txn.metadata().schema().fields()) {
      Optional.ofNullable(job.newPartitionValues.get(wanted.name()))
          .map(value -> asStored(Plans.column(value), wanted))
          .or(() -> converted(job, wanted))
          .or(() -> valueOfMissing(wanted))
          .ifPresent(value -> columns.add(value.as(wanted.name(), Metadata.empty())));
    }
    List<AddFile> actions = files.stream().map(file -> job.actionOf(file.source())).toList();
    return FileRows.of(job.source, actions).select(Scala.seq(columns));
  }

  /** Delta stores an empty partition value as NULL, and checks it as such. */
  private static Column asStored(Column partitionValue, StructField wanted) {
    return wanted.dataType() instanceof StringType
        ? functions.when(partitionValue.notEqual(""), partitionValue)
        : partitionValue;
  }

  private static Optional<Column> converted(CopyJob job, StructField wanted) {
    // A partition value stays as the log spells it.
    boolean isAsLogged = job.txn.metadata().partitionColumns().contains(wanted.name());
    Function<StructField, Column> read =
        had -> isAsLogged ? Plans.named(had.name()) : Plans.column(Padding.asSelected(had));
    return StoredColumns.field(job.source.schema(), wanted.name())
        .map(had -> convert(read.apply(had), had.dataType(), wanted.dataType()));
  }

  private static Optional<Column> valueOfMissing(StructField wanted) {
    if (GeneratedColumn.getGenerationExpression(wanted).isDefined()
        || ColumnWithDefaultExprUtils.isIdentityColumn(wanted)) {
      return Optional.empty();
    }
    return Optional.of(
        Scala.optional(wanted.getCurrentDefaultValue())
            .map(functions::expr)
            .orElse(functions.lit(null))
            .cast(wanted.dataType().asNullable()));
  }

  private static Column convert(Column value, DataType from, DataType to) {
    if (DataType.equalsIgnoreNullability(from, to)) {
      return value;
    }
    if (from instanceof StructType had && to instanceof StructType wanted) {
      Column[] fields =
          Arrays.stream(wanted.fields())
              .map(field -> convertField(value, had, field).as(field.name()))
              .toArray(Column[]::new);
      return functions.when(value.isNotNull(), functions.struct(fields));
    }
    if (from instanceof ArrayType had && to instanceof ArrayType wanted) {
      return functions.transform(
          value, (Column item) -> convert(item, had.elementType(), wanted.elementType()));
    }
    if (from instanceof MapType had && to instanceof MapType wanted) {
      return functions.transform_values(
          functions.transform_keys(value, (k, v) -> convert(k, had.keyType(), wanted.keyType())),
          (k, v) -> convert(v, had.valueType(), wanted.valueType()));
    }
    return Plans.column(cast(Plans.expression(value), to));
  }

  private static Column convertField(Column struct, StructType had, StructField wanted) {
    return StoredColumns.field(had, wanted.name())
        .map(field -> convert(struct.getField(field.name()), field.dataType(), wanted.dataType()))
        .orElse(functions.lit(null).cast(wanted.dataType().asNullable()));
  }

  static Expression cast(Expression value, DataType to) {
    SQLConf conf = SQLConf.get();
    String policy = conf.storeAssignmentPolicy().toString();
    if (policy.equals("STRICT")) {
      return new UpCast(value, to, Scala.emptySeq());
    }
    Option<String> zone = Option.apply(conf.sessionLocalTimeZone());
    return new Cast(value, to, zone, EvalMode.fromBoolean(policy.equals("ANSI")));
  }
}
