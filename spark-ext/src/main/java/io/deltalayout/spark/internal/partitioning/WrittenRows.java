package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartitioning;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CurrentTimestamp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Shapes the query of a write, in the columns that users see, into those that are stored. */
record WrittenRows(
    RowStamp stamp, StructType table, LogicalPlan query, Map<String, String> options) {
  static final String TIME_FROM = "partitionTimeFrom";

  /** Holds the micro-batch's time, in a stream whose rows are stamped batch by batch. */
  static final String BATCH_TIME = "__layout_batch_time";

  static WrittenRows of(
      SparkSession spark, LayoutTable table, LogicalPlan query, Map<String, String> options) {
    return new WrittenRows(RowStamp.of(spark, table), table.schema(), query, options);
  }

  static void refuseTimeFrom(String table, Map<String, String> options) {
    if (Settings.option(options, TIME_FROM) != null) {
      throw LayoutException.of(
          "Cannot write to %s with %s: it is not partitioned by ingestion time. Leave the option out.",
          table, TIME_FROM);
    }
  }

  /**
   * The rows to write.
   *
   * @param visible the query's columns that are not ours
   * @param stored by name; empty for a table that is only decorated
   * @param namesPartition false if the rows just got the current time
   */
  record Stamped(
      LogicalPlan query,
      List<NamedExpression> visible,
      Map<String, Expression> stored,
      boolean namesPartition) {
    private NamedExpression column(StructField field) {
      Expression value = Objects.requireNonNull(stored.get(field.name()));
      return Exprs.alias(value, field.name(), NamedExpression.newExprId(), field.metadata());
    }

    LogicalPlan byName(List<StructField> storedFields) {
      List<NamedExpression> columns = new ArrayList<>(visible);
      storedFields.forEach(field -> columns.add(column(field)));
      return new Project(Scala.seq(columns), query);
    }

    LogicalPlan inOrderOf(LayoutTable table) {
      return new Project(Scala.seq(HiddenColumns.withStored(table, visible, this::column)), query);
    }
  }

  Stamped stamp(boolean byName) {
    Optional<String> timeFrom = Optional.ofNullable(Settings.option(options, TIME_FROM));
    if (!stamp.partitioning().isByIngestion()) {
      refuseTimeFrom(stamp.table(), options);
    }
    List<Attribute> columns = Scala.list(query.output());
    Optional<TimePartitioning> time = stamp.partitioning().time();
    Optional<Attribute> batchTime = Exprs.named(columns, BATCH_TIME);
    batchTime.ifPresent(columns::remove);
    List<NamedExpression> visible = new ArrayList<>(columns);
    if (time.isPresent() && (byName || columns.size() > table.size())) {
      visible.removeIf(
          column ->
              StoredColumns.isReserved(column.name())
                  && StoredColumns.field(table, column.name()).isEmpty());
    }
    List<Attribute> ours = columns.stream().filter(column -> !visible.contains(column)).toList();
    if (!byName && visible.size() < table.size()) {
      throw LayoutException.of(
          "Cannot write to %s: it has %s columns and the rows have %s.",
          stamp.table(), table.size(), visible.size());
    }
    Optional<List<Expression>> supplied = supplied(stamp, ours);
    if (!stamp.partitioning().isByIngestion()) {
      return stamped(visible, decideByColumn(visible, byName), true);
    }
    if (timeFrom.isPresent()) {
      Attribute source = Exprs.named(columns, timeFrom.get()).orElse(null);
      if (source == null) {
        throw LayoutException.of(
            "Cannot write to %s: %s names %s, and the rows have no such column.",
            stamp.table(), TIME_FROM, timeFrom.get());
      }
      if (StoredColumns.field(table, source.name()).isEmpty()) {
        visible.remove(source);
      }
      return stamped(visible, stamp.from(source), true);
    }
    if (supplied.isPresent()) {
      return stamped(visible, supplied.get(), true);
    }
    // In a stream, Spark replaces the current time with each micro-batch's.
    Expression ofBatch = batchTime.isPresent() ? batchTime.get() : new CurrentTimestamp();
    List<Expression> now = query.isStreaming() ? stamp.ofBatch(ofBatch) : stamp.now();
    return stamped(visible, now, stamp.decorator().isPresent());
  }

  /** The partition that a source's pseudo columns name, or a change feed's stored ones. */
  static Optional<List<Expression>> supplied(RowStamp stamp, List<Attribute> source) {
    Optional<Attribute> pseudo =
        Exprs.named(source, TimePartitioning.PARTITION_TIME)
            .or(() -> Exprs.named(source, TimePartitioning.PARTITION_DATE));
    if (pseudo.isPresent() || !stamp.partitioning().isByIngestion()) {
      return pseudo.map(column -> stamp.supplied(column.name(), column));
    }
    Optional<Attribute> hour = Exprs.named(source, TimePartitioning.HOUR_COLUMN);
    Optional<Attribute> date = Exprs.named(source, TimePartitioning.DATE_COLUMN);
    return hour.isEmpty()
        ? date.map(stamp::from)
        : date.map(day -> stamp.holding(PseudoColumns.time(PartitionUnit.HOURS, source)));
  }

  /** Finds the deciding column among {@code visible}, adding it or guarding it there as needed. */
  private List<Expression> decideByColumn(List<NamedExpression> visible, boolean byName) {
    Optional<TimePartitioning> time = stamp.partitioning().time();
    String name = stamp.decidingColumn().orElseThrow();
    StructField field = StoredColumns.field(table, name).orElseThrow();
    if (byName && Exprs.named(visible, name).isEmpty()) {
      Optional<Expression> generated = stamp.generated(table, other -> valueOf(other, visible));
      visible.add(Exprs.alias(generated.orElseGet(() -> defaultOf(field)), field.name()));
    }
    int position =
        byName
            ? visible.indexOf(Exprs.named(visible, name).orElseThrow())
            : table.fieldIndex(field.name());
    NamedExpression column = visible.get(position);
    Expression value = column instanceof Alias alias ? alias.child() : (Expression) column;
    if (stamp.decorator().isPresent()) {
      visible.set(
          position, Exprs.alias(stamp.withinDecorator(value, field.dataType()), column.name()));
    }
    Expression typed = Exprs.cast(value, field.dataType(), Snapshots.sessionZone(stamp.spark()));
    return time.map(by -> StoredColumns.values(stamp.spark(), by.unit(), typed)).orElse(List.of());
  }

  private Expression valueOf(StructField field, List<NamedExpression> visible) {
    ZoneId zone = Snapshots.sessionZone(stamp.spark());
    return Exprs.named(visible, field.name())
        .map(column -> Exprs.cast((Expression) column, field.dataType(), zone))
        .orElseGet(() -> defaultOf(field));
  }

  private static Expression defaultOf(StructField field) {
    return Scala.optional(ResolveDefaultColumns.getDefaultValueExprOrNullLit(field, true))
        .map(column -> column instanceof Alias named ? named.child() : (Expression) column)
        .orElse(new Literal(null, field.dataType()));
  }

  private Stamped stamped(
      List<NamedExpression> visible, List<Expression> values, boolean namesPartition) {
    Map<String, Expression> stored = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      stored.put(stamp.partitioning().columns().get(i).name(), values.get(i));
    }
    return new Stamped(query, visible, stored, namesPartition);
  }
}
