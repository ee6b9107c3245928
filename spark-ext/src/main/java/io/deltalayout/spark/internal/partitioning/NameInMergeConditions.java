package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import java.util.Set;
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
    return Trees.mapExpressions(
        plan,
        root ->
            root.dataType().equals(DataTypes.BooleanType)
                ? Exprs.replace(
                    root,
                    node ->
                        node instanceof Attribute column && pseudo.contains(column.exprId())
                            ? new OuterReference(column)
                            : node)
                : root);
  }

  static MergeIntoCommand restore(MergeIntoCommand merge) {
    Set<ExprId> ofTarget =
        Trees.find(merge.target(), LayoutRelation.class).stream()
            .flatMap(relation -> relation.hidden().pseudo().stream())
            .map(Attribute::exprId)
            .collect(Collectors.toSet());
    return (MergeIntoCommand)
        Trees.mapExpressions(
            merge,
            root ->
                Exprs.replace(
                    root,
                    node -> {
                      if (!(node instanceof OuterReference outer)
                          || !PseudoColumns.isPseudo(outer.name())) {
                        return node;
                      }
                      if (!ofTarget.contains(outer.exprId())) {
                        throw new LayoutException(
                            "This MERGE cannot name %s of its source. Select the column in the source first."
                                .formatted(outer.name()));
                      }
                      return (Expression) outer.e();
                    }));
  }
}
