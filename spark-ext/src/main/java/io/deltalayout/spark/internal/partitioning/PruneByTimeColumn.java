package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.files.TahoeFileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.DataTypes;

/** Adds to a filter on a column-time table the partition filter that it implies. */
public final class PruneByTimeColumn extends Rule<LogicalPlan> {
  private static final long FARTHEST_DAY = 100_000_000;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.transformUp(
        Scala.total(
            node ->
                node instanceof Filter filter
                        && filter.child() instanceof LogicalRelation scan
                        && scan.relation() instanceof HadoopFsRelation files
                        && files.location() instanceof TahoeFileIndex index
                    ? prune(filter, scan, index)
                    : node));
  }

  private static LogicalPlan prune(Filter filter, LogicalRelation scan, TahoeFileIndex index) {
    if (!index.metadata().partitionColumns().contains(TimePartitioning.DATE_COLUMN)) {
      return filter;
    }
    List<Attribute> columns = Scala.list(scan.output());
    Set<Expression> present = Set.copyOf(Exprs.conjuncts(filter.condition()));
    return Snapshots.property(index, LayoutProperty.PARTITIONING)
        .filter(time -> StoredColumns.areGenerated(time, index.metadata().schema()))
        .filter(
            time ->
                time.storedColumns().stream()
                    .allMatch(name -> Exprs.named(columns, name).isPresent()))
        .flatMap(
            time ->
                Exprs.named(columns, time.column().orElseThrow())
                    .map(
                        column ->
                            new Implication(
                                column,
                                time.unit(),
                                PseudoColumns.value(
                                    TimePartitioning.PARTITION_TIME, time.unit(), columns))))
        .flatMap(implication -> implication.of(filter.condition()))
        .filter(implied -> !present.containsAll(Exprs.conjuncts(implied)))
        .<LogicalPlan>map(implied -> new Filter(new And(filter.condition(), implied), scan))
        .orElse(filter);
  }

  /** Partitions rise with the column, so a bound on it bounds the partition's start. */
  private record Implication(Attribute column, PartitionUnit unit, Expression partitionStart) {
    Optional<Expression> of(Expression condition) {
      if (condition instanceof And and) {
        return Stream.concat(of(and.left()).stream(), of(and.right()).stream()).reduce(And::new);
      }
      if (condition instanceof Or or) {
        return of(or.left()).flatMap(left -> of(or.right()).map(right -> new Or(left, right)));
      }
      if (condition instanceof IsNull isNull && column.semanticEquals(isNull.child())) {
        return Optional.of(new IsNull(partitionStart));
      }
      if (condition instanceof InSet in && column.semanticEquals(in.child())) {
        return oneOf(Scala.list(in.hset()));
      }
      if (condition instanceof In in
          && column.semanticEquals(in.value())
          && in.list().forall(Literal.class::isInstance)) {
        return oneOf(
            Scala.<Expression>list(in.list()).stream()
                .map(item -> ((Literal) item).value())
                .toList());
      }
      return condition instanceof BinaryComparison comparison ? of(comparison) : Optional.empty();
    }

    private Optional<Expression> of(BinaryComparison comparison) {
      boolean columnFirst = column.semanticEquals(comparison.left());
      Expression other = columnFirst ? comparison.right() : comparison.left();
      if (!(columnFirst || column.semanticEquals(comparison.right()))
          || !(other instanceof Literal literal && literal.value() instanceof Number number)) {
        return Optional.empty();
      }
      long value = number.longValue();
      if (!isOnCalendar(value)) {
        return Optional.empty();
      }
      if (comparison instanceof EqualTo || comparison instanceof EqualNullSafe) {
        return Optional.of(new EqualTo(partitionStart, startOf(value)));
      }
      boolean less = comparison instanceof LessThan || comparison instanceof LessThanOrEqual;
      int strict = comparison instanceof LessThan || comparison instanceof GreaterThan ? 1 : 0;
      return Optional.of(
          less == columnFirst
              ? new LessThanOrEqual(partitionStart, startOf(value - strict))
              : new GreaterThanOrEqual(partitionStart, startOf(value + strict)));
    }

    private Optional<Expression> oneOf(List<Object> values) {
      if (!values.stream()
          .allMatch(value -> value == null || isOnCalendar(((Number) value).longValue()))) {
        return Optional.empty();
      }
      List<Expression> starts =
          values.stream()
              .filter(Objects::nonNull)
              .map(value -> startOf(((Number) value).longValue()))
              .distinct()
              .toList();
      return starts.isEmpty()
          ? Optional.empty()
          : Optional.of(new In(partitionStart, Scala.seq(starts)));
    }

    /** The start of a partition beyond these years could overflow a TIMESTAMP. */
    private boolean isOnCalendar(long value) {
      long days =
          column.dataType().equals(DataTypes.DateType)
              ? value
              : TimeUnit.MICROSECONDS.toDays(value);
      return Math.abs(days) < FARTHEST_DAY;
    }

    /** Catalyst holds a date as days and both timestamps as microseconds since the epoch. */
    private Expression startOf(long value) {
      Instant time =
          Instant.EPOCH.plus(
              value,
              column.dataType().equals(DataTypes.DateType) ? ChronoUnit.DAYS : ChronoUnit.MICROS);
      return Plans.literal(
          TimePartition.holding(time, unit).start().orElseThrow().toInstant(ZoneOffset.UTC));
    }
  }
}
