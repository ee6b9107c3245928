package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertStarAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;

/** Lets a MERGE in SQL name the pseudo columns of its source, whatever its target is. */
public final class NameInMergeSource extends MergeRule {

  /** They join the source's output under other names, so that {@code *} still passes them by. */
  @Override
  LogicalPlan rewrite(MergeIntoTable merge) {
    LogicalPlan source = merge.sourceTable();
    // With schema evolution, a star would add those names to the target.
    boolean hasStar =
        merge
            .expressions()
            .exists(
                action -> action instanceof UpdateStarAction || action instanceof InsertStarAction);
    if (hasStar && evolves(merge)) {
      return merge;
    }
    Map<ExprId, NamedExpression> shown = new LinkedHashMap<>();
    UnaryOperator<Expression> show =
        value ->
            Exprs.replace(
                value,
                part ->
                    hiddenInSource(part, merge)
                        .<Expression>map(
                            column ->
                                shown
                                    .computeIfAbsent(
                                        column.exprId(),
                                        id -> Exprs.alias(column, "source" + column.name()))
                                    .toAttribute())
                        .orElse(part));
    LogicalPlan rewritten = Trees.mapExpressions(merge, root -> outsideKeys(root, show));
    if (shown.isEmpty()) {
      return merge;
    }
    List<NamedExpression> columns = Scala.list(source.output());
    columns.addAll(shown.values());
    LogicalPlan showing =
        Plans.analyze(SparkSession.active(), new Project(Scala.seq(columns), source));
    return rewritten.withNewChildren(Scala.seq(List.of(merge.targetTable(), showing)));
  }

  /** An assignment's key is always the target's. */
  private static Expression outsideKeys(Expression node, UnaryOperator<Expression> change) {
    if (node instanceof Assignment assignment) {
      return new Assignment(assignment.key(), change.apply(assignment.value()));
    }
    return node instanceof MergeAction
        ? node.mapChildren(child -> outsideKeys(child, change))
        : change.apply(node);
  }

  private Optional<Attribute> hiddenInSource(Expression part, MergeIntoTable merge) {
    if (!(part instanceof UnresolvedAttribute name)
        || !PseudoColumns.isPseudo(name.nameParts().last())
        || merge.targetTable().resolve(name.nameParts(), conf().resolver()).isDefined()) {
      return Optional.empty();
    }
    return Scala.optional(merge.sourceTable().resolve(name.nameParts(), conf().resolver()))
        .map(NamedExpression::toAttribute)
        .filter(column -> !merge.sourceTable().outputSet().contains(column));
  }
}
