package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.LayoutTable;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;

/**
 * The target of UPDATE, DELETE or MERGE when it is one of our relations.
 *
 * @param plan the target as stock Delta would have it: stored columns, and no hidden ones
 */
record DmlTarget(LayoutRelation relation, LogicalPlan plan) {
  static Optional<DmlTarget> of(LogicalPlan target) {
    if (target.collectLeaves().size() != 1
        || !(target.collectLeaves().head() instanceof LayoutRelation relation)) {
      return Optional.empty();
    }
    LogicalRelation stored = relation.stored();
    List<AttributeReference> added =
        Scala.stream(stored.output())
            .filter(column -> !relation.outputSet().contains(column))
            .toList();
    Set<ExprId> hidden = Exprs.ids(relation.hidden().all());
    UnaryOperator<LogicalPlan> asStock =
        node -> {
          if (!(node instanceof Project view)) {
            return node instanceof LayoutRelation ? stored : node;
          }
          List<NamedExpression> columns = Scala.list(view.projectList());
          columns.removeIf(
              each -> !Collections.disjoint(Exprs.references((Expression) each), hidden));
          columns.addAll(added);
          return new Project(Scala.seq(columns), view.child());
        };
    return Optional.of(new DmlTarget(relation, Trees.replace(target, asStock)));
  }

  LayoutTable table() {
    return relation.hidden().table();
  }

  Attribute column(String name) {
    return Exprs.named(Plans.output(plan), name).orElseThrow();
  }

  /** A resolved expression of the statement, in terms of {@link #plan}. */
  Expression rewrite(Expression expression) {
    Expression stored = relation.hidden().substitute(expression, Scala.list(plan.output()));
    Set<ExprId> hidden = Exprs.ids(relation.hidden().all());
    // Delta would take a condition on a column that the target lacks as true for every row.
    if (!Collections.disjoint(Exprs.references(stored), hidden)) {
      throw LayoutException.of(
          "UPDATE, DELETE and MERGE on %s cannot use _metadata.", table().name());
    }
    return stored;
  }

  /** The rows that UPDATE or DELETE acts on. */
  Option<Expression> where(Option<Expression> given) {
    Expression condition = Scala.optional(given).orElse(Literal.TrueLiteral());
    RequiredFilter.require(relation, condition);
    // Delta pads the constant that a CHAR is compared with, and not the column.
    Expression stored = Padding.asSelected(rewrite(condition));
    Optional<Expression> decorator = relation.hidden().decoratorFilter(Plans.output(plan));
    return Option.apply(decorator.map(filter -> Exprs.and(stored, filter)).orElse(stored));
  }
}
