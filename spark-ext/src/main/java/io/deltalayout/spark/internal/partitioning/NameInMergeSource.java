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
import java.util.function.Function;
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
final class NameInMergeSource {
  private NameInMergeSource() {}

  /** They join the source's output under other names, so that {@code *} still passes them by. */
  static MergeIntoTable rewrite(MergeIntoTable merge) {
    LogicalPlan source = merge.sourceTable();
    // With schema evolution, a star would add those names to the target.
    boolean hasStar =
        merge
            .expressions()
            .exists(it -> it instanceof UpdateStarAction || it instanceof InsertStarAction);
    if (hasStar && NameInMerge.evolves(merge)) {
      return merge;
    }
    Map<ExprId, NamedExpression> shown = new LinkedHashMap<>();
    Function<Attribute, NamedExpression> alias =
        column ->
            shown.computeIfAbsent(
                column.exprId(), id -> Exprs.alias(column, "source" + column.name()));
    UnaryOperator<Expression> show =
        part ->
            hiddenInSource(part, merge)
                .map(alias)
                .<Expression>map(NamedExpression::toAttribute)
                .orElse(part);
    LogicalPlan rewritten = Trees.mapExpressions(merge, root -> outsideKeys(root, show));
    if (shown.isEmpty()) {
      return merge;
    }
    List<NamedExpression> columns = Scala.list(source.output());
    columns.addAll(shown.values());
    LogicalPlan showing =
        Plans.analyze(SparkSession.active(), new Project(Scala.seq(columns), source));
    return (MergeIntoTable) rewritten.withNewChildren(Scala.seqOf(merge.targetTable(), showing));
  }

  /** An assignment's key is always the target's. */
  private static Expression outsideKeys(Expression node, UnaryOperator<Expression> change) {
    if (node instanceof Assignment assignment) {
      return new Assignment(assignment.key(), Exprs.replace(assignment.value(), change));
    }
    return node instanceof MergeAction
        ? node.mapChildren(child -> outsideKeys(child, change))
        : Exprs.replace(node, change);
  }

  private static Optional<Attribute> hiddenInSource(Expression part, MergeIntoTable merge) {
    if (!(part instanceof UnresolvedAttribute name)
        || !PseudoColumns.isPseudo(name.nameParts().last())
        || merge.targetTable().resolve(name.nameParts(), merge.conf().resolver()).isDefined()) {
      return Optional.empty();
    }
    return Scala.optional(merge.sourceTable().resolve(name.nameParts(), merge.conf().resolver()))
        .map(NamedExpression::toAttribute)
        .filter(column -> !merge.sourceTable().outputSet().contains(column));
  }
}
