package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MicrosToTimestamp;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Conditions on Delta's partition columns, from decorators and from what users write. */
public final class PartitionFilters {
  private PartitionFilters() {}

  /** What a name's decorator and a statement's WHERE select together, as conjuncts. */
  public static List<Expression> of(TableRef table, Snapshot snapshot, Optional<Expression> where) {
    PartitionScheme partitioning = table.describe(snapshot).partitioning();
    List<Expression> filters = new ArrayList<>();
    table.decorator().ifPresent(time -> filters.add(selecting(time, partitioning)));
    where.ifPresent(condition -> filters.add(onPartitionColumns(table, snapshot, condition)));
    return filters;
  }

  /** A condition, by column name, that holds for the rows of one time partition. */
  public static Expression selecting(TimePartition time, PartitionScheme partitioning) {
    return selecting(time, timeColumns(partitioning));
  }

  /**
   * The same over given attributes.
   *
   * @param stored the DATE partition column, and for hours the hour after it
   */
  public static Expression selecting(TimePartition time, List<? extends Attribute> stored) {
    return time.start().isEmpty()
        ? new IsNull(stored.get(0))
        : compare(time, time.unit() == PartitionUnit.DAYS, stored, EqualTo::new);
  }

  /** A condition, by column name, that holds for the rows of all earlier time partitions. */
  public static Expression before(TimePartition time, PartitionScheme partitioning) {
    return compare(
        time, time.unit() != PartitionUnit.HOURS, timeColumns(partitioning), LessThan::new);
  }

  private static Expression compare(
      TimePartition time,
      boolean byDate,
      List<? extends Attribute> stored,
      BinaryOperator<Expression> is) {
    return byDate
        ? is.apply(stored.get(0), Plans.literal(time.start().orElseThrow().toLocalDate()))
        : is.apply(PseudoColumns.time(time.unit(), stored), Plans.literal(time.startInstant()));
  }

  private static List<AttributeReference> timeColumns(PartitionScheme partitioning) {
    List<AttributeReference> stored = new ArrayList<>();
    for (TableColumn column : partitioning.timeColumns()) {
      DataType type = column.type().isTime() ? DataTypes.DateType : DataTypes.IntegerType;
      stored.add(Exprs.attribute(DataTypes.createStructField(column.name(), type, true)));
    }
    return stored;
  }

  /** Resolves a user's condition. Pseudo columns become expressions of the stored columns. */
  public static Expression resolve(TableRef table, Snapshot snapshot, Expression condition) {
    return Padding.asSelected(evaluable(analyze(table, snapshot, condition)));
  }

  /** Fixes the current time and swaps in the evaluable form of functions such as BETWEEN. */
  public static Expression evaluable(Expression analyzed) {
    LogicalPlan rows = Plans.emptyRelation(Exprs.columnsOf(analyzed));
    LogicalPlan evaluable =
        ComputeCurrentTime.apply(ReplaceExpressions.apply(new Filter(analyzed, rows)));
    return Exprs.replace(evaluable.expressions().head(), SparkShim::inlineCommon);
  }

  /** The first half of {@link #resolve}, which still shows where the condition reads the clock. */
  public static Expression analyze(TableRef table, Snapshot snapshot, Expression condition) {
    Optional<TimePartitioning> time = table.describe(snapshot).partitioning().time();
    List<Attribute> columns = Plans.attributes(snapshot.schema());
    List<AttributeReference> pseudo =
        time.map(by -> PseudoColumns.fields(by, snapshot.schema())).orElse(List.of()).stream()
            .map(Exprs::attribute)
            .toList();
    LogicalPlan rows =
        Plans.emptyRelation(Stream.concat(columns.stream(), pseudo.stream()).toList());
    LogicalPlan analyzed = Plans.analyze(table.spark(), new Filter(condition, rows));
    if (!(analyzed instanceof Filter filter)
        || SubqueryExpression.hasSubquery(filter.condition())) {
      throw LayoutException.of(
          "WHERE on %s must be a plain condition, with no subquery or aggregate.", table.name());
    }
    return time.map(by -> PseudoColumns.substitute(filter.condition(), pseudo, by.unit(), columns))
        .orElse(filter.condition());
  }

  /** Resolved conjuncts as text that means the same in every zone, for what Delta takes as SQL. */
  public static String sql(List<Expression> conjuncts) {
    Expression all = conjuncts.stream().reduce(Literal.TrueLiteral(), Exprs::and);
    return Exprs.byName(Exprs.replace(all, PartitionFilters::unambiguous)).sql();
  }

  /** A user's condition as such a text. */
  public static String sql(LayoutTable table, Expression condition) {
    return sql(
        List.of(resolve(TableRef.of(table.spark(), table), table.initialSnapshot(), condition)));
  }

  /** A timestamp prints as local time, which is ambiguous when the clocks go back. */
  private static Expression unambiguous(Expression node) {
    return node instanceof Literal time
            && time.dataType().equals(DataTypes.TimestampType)
            && time.value() != null
        ? new MicrosToTimestamp(Plans.literal(time.value()))
        : node;
  }

  private static Expression onPartitionColumns(
      TableRef table, Snapshot snapshot, Expression condition) {
    PartitionScheme partitioning = table.describe(snapshot).partitioning();
    Expression resolved =
        WholePartitions.restate(
            table.name(), partitioning, snapshot.schema(), resolve(table, snapshot, condition));
    List<String> allowed = partitioning.columns().stream().map(TableColumn::name).toList();
    for (Attribute used : Exprs.columnsOf(resolved)) {
      if (allowed.stream().noneMatch(used.name()::equalsIgnoreCase)) {
        throw LayoutException.of(
            "WHERE may use only the partition columns of %s, and %s is not one.",
            table.name(), used.name());
      }
    }
    return resolved;
  }
}
