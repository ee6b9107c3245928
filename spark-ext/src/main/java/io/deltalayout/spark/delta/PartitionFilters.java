package io.deltalayout.spark.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.table.Column;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.Partitioning;
import io.deltalayout.table.TimePartition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionDef;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionRef;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.With;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.Snapshot;

/** Conditions on Delta's partition columns, from decorators and from what users write. */
public final class PartitionFilters {
  private PartitionFilters() {}

  /** What a name's decorator and a statement's WHERE select together, as conjuncts. */
  public static List<Expression> of(TableRef table, Snapshot snapshot, Optional<Expression> where) {
    Partitioning partitioning = table.describe(snapshot).partitioning();
    List<Expression> filters = new ArrayList<>();
    table.decorator().ifPresent(time -> filters.add(selecting(time, partitioning)));
    where.ifPresent(condition -> filters.add(onPartitionColumns(table, snapshot, condition)));
    return filters;
  }

  /** An unresolved condition that holds for the rows of one time partition. */
  public static Expression selecting(TimePartition time, Partitioning partitioning) {
    Expression date = UnresolvedAttribute.quoted(partitioning.columns().get(0).name());
    if (time.start().isEmpty()) {
      return new IsNull(date);
    }
    Expression onDate = new EqualTo(date, Plans.literal(time.start().get().toLocalDate()));
    if (time.unit() != PartitionUnit.HOURS) {
      return onDate;
    }
    Expression hour = UnresolvedAttribute.quoted(partitioning.columns().get(1).name());
    return new And(onDate, new EqualTo(hour, Plans.literal(time.start().get().getHour())));
  }

  /**
   * Resolves a user's condition against the table's stored columns. Pseudo columns become
   * expressions of the stored partition columns.
   */
  public static Expression resolve(TableRef table, Snapshot snapshot, Expression condition) {
    LogicalPlan columns =
        new LocalRelation(
            Scala.seq(Plans.attributes(snapshot.schema())),
            Scala.emptySeq(),
            false,
            scala.Option.empty());
    LogicalPlan analyzed = Plans.analyze(table.spark(), new Filter(condition, columns));
    // Fixes the current time and swaps in the evaluable form of functions such as BETWEEN.
    LogicalPlan evaluable = ComputeCurrentTime.apply(ReplaceExpressions.apply(analyzed));
    if (!(evaluable instanceof Filter filter)
        || SubqueryExpression.hasSubquery(filter.condition())) {
      throw new LayoutException(
          "WHERE on %s must be a plain condition, with no subquery or aggregate."
              .formatted(table.name()));
    }
    return filter.condition().transformUp(Scala.total(PartitionFilters::inlineCommonExpressions));
  }

  private static Expression inlineCommonExpressions(Expression expression) {
    if (!(expression instanceof With with)) {
      return expression;
    }
    List<CommonExpressionDef> definitions = Scala.list(with.defs());
    return with.child()
        .transformUp(
            Scala.total(
                node ->
                    definitions.stream()
                        .filter(
                            def ->
                                node instanceof CommonExpressionRef ref
                                    && ref.id().equals(def.id()))
                        .map(CommonExpressionDef::child)
                        .findFirst()
                        .orElse(node)));
  }

  private static Expression onPartitionColumns(
      TableRef table, Snapshot snapshot, Expression condition) {
    Expression resolved = resolve(table, snapshot, condition);
    List<String> allowed =
        table.describe(snapshot).partitioning().columns().stream().map(Column::name).toList();
    for (Attribute used : Scala.<Attribute>list(resolved.references().toSeq())) {
      if (allowed.stream().noneMatch(used.name()::equalsIgnoreCase)) {
        throw new LayoutException(
            "WHERE may use only the partition columns of %s, and %s is not one."
                .formatted(table.name(), used.name()));
      }
    }
    return resolved;
  }
}
