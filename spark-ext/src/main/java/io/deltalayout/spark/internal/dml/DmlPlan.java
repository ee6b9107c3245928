package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.commands.MergeIntoCommandBase;
import org.apache.spark.sql.delta.commands.UpdateCommand;
import org.apache.spark.sql.delta.files.TahoeBatchFileIndex;
import org.apache.spark.sql.delta.metric.IncrementMetric;

/**
 * The plan that Delta hands to its writer for an UPDATE, DELETE, MERGE or REORG, taken apart.
 *
 * @param steps what Delta does to each row, from the last step to the first
 * @param base what they start from: the scan of the files being rewritten, or MERGE's join
 */
record DmlPlan(List<LogicalPlan> steps, LogicalPlan base, TahoeBatchFileIndex files) {

  /** Whether the plan reads files that its statement has picked to replace. */
  static boolean rewritesFilesOf(DeltaLog table, LogicalPlan plan) {
    return plan.exists(node -> pickedFiles(node, table).isPresent());
  }

  private static Optional<TahoeBatchFileIndex> pickedFiles(LogicalPlan scan, DeltaLog table) {
    return Plans.fileIndex(scan, TahoeBatchFileIndex.class)
        .filter(files -> files.deltaLog().isSameLogAs(table));
  }

  /**
   * Empty for any other plan, and for one that would move rows in ways that we do not follow.
   *
   * @param isOptimize as Delta calls a write that changes no row. We run every compaction of a
   *     table whose layout is ours, so such a write is a REORG unless it sorts.
   */
  static Optional<DmlPlan> of(LogicalPlan plan, DeltaLog table, boolean isOptimize) {
    boolean isReorg = isOptimize && !plan.exists(RepartitionByExpression.class::isInstance);
    List<LogicalPlan> steps = new ArrayList<>();
    LogicalPlan base = below(plan, steps);
    boolean isMerge = base instanceof Join join && isMergeTarget(join.right());
    LogicalPlan scan = isMerge ? below(((Join) base).right(), new ArrayList<>()) : base;
    return pickedFiles(scan, table)
        .filter(
            files -> isMerge || isReorg || Set.of("update", "delete").contains(files.actionType()))
        .filter(
            files ->
                files.addFiles().nonEmpty() && expressions(steps).noneMatch(DmlPlan::becomesJoin))
        .map(files -> new DmlPlan(steps, base, files));
  }

  private static LogicalPlan below(LogicalPlan plan, List<LogicalPlan> steps) {
    if (plan instanceof RepartitionOperation repartition) {
      return below(repartition.child(), steps);
    }
    boolean onlyNames = plan instanceof SubqueryAlias || plan instanceof View;
    boolean isRowByRow =
        plan instanceof Project || plan instanceof Filter || plan instanceof Generate;
    if (onlyNames || isRowByRow || plan instanceof Deduplicate) {
      steps.add(plan);
      return below(plan.children().head(), steps);
    }
    return plan;
  }

  private static boolean isMergeTarget(LogicalPlan side) {
    return Plans.output(side).stream()
        .anyMatch(column -> column.name().equals(MergeIntoCommandBase.TARGET_ROW_PRESENT_COL()));
  }

  private static boolean becomesJoin(Expression expression) {
    return expression instanceof SubqueryExpression subquery
        && (subquery.isCorrelated() || !(subquery instanceof ScalarSubquery));
  }

  /** Whether deletion vectors keep the untouched rows, so that only changed ones are written. */
  boolean writesOnlyChanges(List<String> partitionColumns) {
    if (base instanceof Join) {
      return steps.get(steps.size() - 1) instanceof Filter;
    }
    String matched = UpdateCommand.CONDITION_COLUMN_NAME();
    boolean dropsOthers =
        steps.stream()
            .filter(Filter.class::isInstance)
            .map(step -> ((Filter) step).condition())
            .anyMatch(kept -> kept instanceof Attribute column && column.name().equals(matched));
    // A condition on partitions alone takes whole files.
    return dropsOthers
        && expressions(steps)
            .filter(node -> node instanceof Alias alias && alias.name().equals(matched))
            .flatMap(condition -> Exprs.columnsOf(condition).stream())
            .anyMatch(column -> !partitionColumns.contains(column.name()));
  }

  boolean isDelete() {
    return files.actionType().equals("delete");
  }

  /** The columns that some step computes with, as opposed to handing them on. */
  Set<ExprId> usedColumns() {
    return steps.stream()
        .flatMap(step -> Scala.stream(step.expressions()))
        .filter(expression -> !(expression instanceof Attribute))
        .flatMap(expression -> Exprs.columnsOf(expression).stream())
        .map(Attribute::exprId)
        .collect(Collectors.toSet());
  }

  /** Delta's steps, less its shuffles, applied to {@code rows} in place of the base. */
  LogicalPlan over(LogicalPlan rows, UnaryOperator<LogicalPlan> afterEachStep) {
    LogicalPlan plan = rows;
    for (int i = steps.size() - 1; i >= 0; i--) {
      plan = afterEachStep.apply(steps.get(i).withNewChildren(Scala.seqOf(plan)));
    }
    return plan;
  }

  /** The plan without Delta's row counters, for running it a second time. */
  static LogicalPlan uncounted(LogicalPlan plan) {
    UnaryOperator<Expression> bare =
        node -> node instanceof IncrementMetric count ? count.child() : node;
    return plan.transformUp(Scala.total(step -> Trees.replaceExpressions(step, bare)));
  }

  private static Stream<Expression> expressions(List<LogicalPlan> steps) {
    return steps.stream().flatMap(step -> Scala.stream(step.expressions())).flatMap(DmlPlan::nodes);
  }

  private static Stream<Expression> nodes(Expression root) {
    return Stream.concat(Stream.of(root), Scala.stream(root.children()).flatMap(DmlPlan::nodes));
  }
}
