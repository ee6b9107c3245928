package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import org.apache.spark.sql.delta.util.AnalysisHelper.FakeLogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Lets the conditions of {@code DeltaTable.merge} name the target's pseudo columns. Delta resolves
 * each in a plan of its own, and then refuses any column that the target does not show. An outer
 * reference is not counted as a column, so each passes as one until {@link #restore}.
 */
public final class NameInMergeConditions extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof FakeLogicalPlan)
        || !plan.resolved()
        || plan.children().isEmpty()
        || !(EliminateSubqueryAliases.apply(plan.children().head())
            instanceof LayoutRelation relation)) {
      return plan;
    }
    Set<ExprId> pseudo = Exprs.ids(relation.hidden().pseudo());
    Function<Attribute, Expression> asOuter =
        column -> pseudo.contains(column.exprId()) ? new OuterReference(column) : column;
    return Trees.mapExpressions(
        plan,
        root ->
            root.dataType().equals(DataTypes.BooleanType)
                ? Exprs.replaceColumns(root, asOuter)
                : root);
  }

  static MergeIntoCommand restore(MergeIntoCommand merge) {
    Set<ExprId> ofTarget =
        Trees.find(merge.target(), LayoutRelation.class).stream()
            .flatMap(relation -> relation.hidden().pseudo().stream())
            .map(Attribute::exprId)
            .collect(Collectors.toSet());
    return (MergeIntoCommand) Trees.replaceExpressions(merge, node -> restore(node, ofTarget));
  }

  private static Expression restore(Expression node, Set<ExprId> ofTarget) {
    if (!(node instanceof OuterReference outer) || !PseudoColumns.isPseudo(outer.name())) {
      return node;
    } else if (!ofTarget.contains(outer.exprId())) {
      throw LayoutException.of(
          "This MERGE cannot name %s of its source. Select the column in the source first.",
          outer.name());
    }
    return (Expression) outer.e();
  }
}
