package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Conditions;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.stats.Condition;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import io.deltalayout.table.Value;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.files.TahoeFileIndex;
import org.apache.spark.sql.types.StructType;

/** Adds to a filter on a column-time table the partition filter that it implies. */
public final class PruneByTimeColumn extends Rule<LogicalPlan> {
  private static final long FARTHEST_DAY = 100_000_000;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.transformUp(
        Scala.total(node -> node instanceof Filter filter ? prune(filter) : node));
  }

  private static LogicalPlan prune(Filter filter) {
    TahoeFileIndex index = Plans.fileIndex(filter.child(), TahoeFileIndex.class).orElse(null);
    if (index == null
        || !index.metadata().partitionColumns().contains(TimePartitioning.DATE_COLUMN)) {
      return filter;
    }
    // Describing the table parses its schema, which a query by ingestion time need not pay for.
    if (Snapshots.property(index, LayoutProperty.PARTITIONING)
        .flatMap(TimePartitioning::column)
        .isEmpty()) {
      return filter;
    }
    List<Attribute> columns = Plans.output(filter.child());
    StructType schema = index.metadata().schema();
    TableState table = Snapshots.describe("the table", index);
    TimePartitioning time = table.partitioning().time().orElse(null);
    if (time == null
        || !StoredColumns.areGenerated(time, schema)
        || time.storedColumns().stream().anyMatch(name -> Exprs.named(columns, name).isEmpty())) {
      return filter;
    }
    TableColumn column = table.schema().find(time.column().orElseThrow()).orElseThrow();
    return new Implication(column, time.unit(), PseudoColumns.time(time.unit(), columns))
        .of(new Conditions(table, schema).of(filter.condition()))
        .filter(
            implied -> !Exprs.conjuncts(filter.condition()).containsAll(Exprs.conjuncts(implied)))
        .map(implied -> new Filter(new And(filter.condition(), implied), filter.child()))
        .orElse(filter);
  }

  /** Partitions rise with the column, so a bound on it bounds the partition's start. */
  private record Implication(TableColumn column, PartitionUnit unit, Expression partitionStart) {
    Optional<Expression> of(Condition condition) {
      if (condition instanceof Condition.AllOf all) {
        return all.parts().stream().flatMap(part -> of(part).stream()).reduce(And::new);
      } else if (condition instanceof Condition.AnyOf any) {
        List<Expression> parts = any.parts().stream().flatMap(part -> of(part).stream()).toList();
        return parts.size() == any.parts().size() ? oneOf(parts) : Optional.empty();
      } else if (condition instanceof Condition.NullTest test && test.column().equals(column)) {
        return Optional.of(new IsNull(partitionStart));
      }
      return condition instanceof Condition.Compared test && test.column().equals(column)
          ? of(test)
          : Optional.empty();
    }

    private Optional<Expression> of(Condition.Compared test) {
      long time = ((Value.Whole) test.limit()).value();
      // The start of a partition beyond these years could overflow a TIMESTAMP.
      if (Math.abs(column.type() == ColumnKind.DATE ? time : TimeUnit.MICROSECONDS.toDays(time))
          >= FARTHEST_DAY) {
        return Optional.empty();
      }
      int strict = test.equal() ? 0 : 1;
      if (test.below()) {
        return Optional.of(new LessThanOrEqual(partitionStart, startOf(time - strict)));
      }
      return Optional.of(
          test.above()
              ? new GreaterThanOrEqual(partitionStart, startOf(time + strict))
              : new EqualTo(partitionStart, startOf(time)));
    }

    /** A chain of ORs as long as a list of times would overflow the stack. */
    private Optional<Expression> oneOf(List<Expression> parts) {
      List<Expression> starts =
          parts.stream().map(part -> part.children().last()).distinct().toList();
      return !parts.isEmpty() && parts.stream().allMatch(EqualTo.class::isInstance)
          ? Optional.of(new In(partitionStart, Scala.seq(starts)))
          : parts.stream().distinct().reduce(Or::new);
    }

    private Expression startOf(long time) {
      return Plans.literal(TimePartition.holding(time, column.type(), unit).startInstant());
    }
  }
}
