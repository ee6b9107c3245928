package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.RowRefusal;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.spark.internal.delta.UtcDates;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartition;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Decides which partition each written row gets, as values for the stored columns.
 *
 * @param generation the parsed expression of an ordinary table's DATE partition column, if it is
 *     generated
 */
record RowStamp(
    SparkSession spark,
    String table,
    PartitionScheme partitioning,
    Optional<TimePartition> decorator,
    Optional<Expression> generation) {
  static RowStamp of(SparkSession spark, LayoutTable table) {
    PartitionScheme partitioning = table.info().partitioning();
    Optional<Expression> generation =
        partitioning.timeColumns().stream()
            .filter(date -> partitioning.time().isEmpty())
            .findAny()
            .map(date -> table.initialSnapshot().schema().apply(date.name()))
            .flatMap(field -> Scala.optional(GeneratedColumn.getGenerationExpression(field)));
    return new RowStamp(spark, table.name(), partitioning, table.decorator(), generation);
  }

  private PartitionUnit unit() {
    return partitioning.decoratorUnit().orElseThrow();
  }

  /** The column that puts a row in its partition, unless ingestion time does. */
  Optional<String> decidingColumn() {
    return partitioning.time().isPresent()
        ? partitioning.time().get().column()
        : partitioning.timeColumns().stream().findAny().map(date -> date.name());
  }

  /** For a batch write that names no partition, or names a decorator. */
  List<Expression> now() {
    TimePartition partition = decorator.orElse(TimePartition.holding(Instant.now(), unit()));
    if (partition.start().isEmpty()) {
      throw LayoutException.of(
          "%s is partitioned by ingestion time, which is never NULL. Name another partition.",
          table);
    }
    return StoredColumns.values(partition);
  }

  /** For a stream, given each micro-batch's time. */
  List<Expression> ofBatch(Expression time) {
    return decorator.isPresent() ? now() : holding(time);
  }

  /**
   * The value that Delta will generate for the deciding column, if it generates it.
   *
   * @param valueOf gives the other columns' values
   */
  Optional<Expression> generated(StructType columns, Function<StructField, Expression> valueOf) {
    Function<String, StructField> field = name -> StoredColumns.field(columns, name).orElseThrow();
    return generation.map(parsed -> Exprs.resolve(spark, parsed, field.andThen(valueOf)));
  }

  /** The partition that holds a time. */
  List<Expression> holding(Expression time) {
    return StoredColumns.values(spark, unit(), withinDecorator(time, time.dataType()));
  }

  /** The partition that {@code partitionTimeFrom} selects. */
  List<Expression> from(Attribute column) {
    if (!StoredColumns.isTime(column.dataType())) {
      throw LayoutException.of(
          "Cannot write to %s: partitionTimeFrom needs a DATE, TIMESTAMP or TIMESTAMP_NTZ, and %s is %s.",
          table, column.name(), column.dataType().sql());
    }
    return holding(notNull(column, column.name()));
  }

  /** The partition that a value given for a pseudo column names. */
  List<Expression> supplied(String pseudoColumn, Expression value) {
    if (!partitioning.isByIngestion()) {
      throw LayoutException.of(
          "Cannot set %s in %s: it follows from %s. Leave it out.",
          pseudoColumn, table, partitioning.time().orElseThrow().sql());
    }
    Expression time = notNull(asTime(pseudoColumn, value), pseudoColumn);
    if (time.dataType().equals(DataTypes.DateType)) {
      return holding(time);
    }
    List<Expression> stored = StoredColumns.values(spark, unit(), time);
    Expression hour = stored.size() > 1 ? stored.get(1) : Plans.literal(0);
    String check =
        time.dataType().equals(DataTypes.TimestampType)
            ? "unix_micros(`$1`) = (unix_date(`$2`) * 24L + `$3`) * 3600000000L"
            : "`$1` = CAST(`$2` AS TIMESTAMP_NTZ) + make_dt_interval(0, `$3`)";
    String refusal =
        "Cannot write to %s: %s must be on the boundary of its %s in UTC. Truncate it, or use the option partitionTimeFrom. The value is "
            .formatted(table, pseudoColumn, unit().transform());
    return holding(guard(time, Exprs.of(spark, check, time, stored.get(0), hour), refusal));
  }

  private Expression asTime(String pseudoColumn, Expression value) {
    if (value.dataType() instanceof StringType) {
      return UtcDates.instant(value);
    }
    if (!StoredColumns.isTime(value.dataType())) {
      throw LayoutException.of(
          "Cannot write to %s: %s takes a DATE or a TIMESTAMP, not %s.",
          table, pseudoColumn, value.dataType().sql());
    }
    return value;
  }

  /** {@code value}, failing the write if, as a {@code type}, it lies outside the decorator. */
  Expression withinDecorator(Expression value, DataType type) {
    if (decorator.isEmpty()) {
      return value;
    }
    List<Expression> stored =
        StoredColumns.values(spark, unit(), Exprs.cast(value, type, Snapshots.sessionZone(spark)));
    Expression inside = new IsNull(stored.get(0));
    if (decorator.get().start().isPresent()) {
      List<Expression> wanted = StoredColumns.values(decorator.get());
      inside =
          IntStream.range(0, stored.size())
              .<Expression>mapToObj(i -> new EqualNullSafe(stored.get(i), wanted.get(i)))
              .reduce(Literal.TrueLiteral(), Exprs::and);
    }
    return guard(
        value,
        inside,
        "Cannot write to partition %s of %s: a row belongs elsewhere. Filter the rows, or name the table without the decorator. Its time is "
            .formatted(decorator.get().id(), table));
  }

  private Expression notNull(Expression time, String name) {
    return guard(
        time,
        new IsNotNull(time),
        "Cannot write to %s: every row needs an ingestion time, and %s is ".formatted(table, name));
  }

  /** Part of the value and not a filter, which the optimizer might run on rows never written. */
  private Expression guard(Expression value, Expression holds, String refusal) {
    String withValue = "concat(`$1`, coalesce(CAST(`$2` AS STRING), 'NULL'), '.')";
    Expression message = Exprs.of(spark, withValue, Plans.literal(refusal), value);
    return Exprs.of(spark, "IF(`$1`, `$2`, `$3`)", holds, value, new RowRefusal(message));
  }
}
