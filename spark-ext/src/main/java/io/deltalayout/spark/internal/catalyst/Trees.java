package io.deltalayout.spark.internal.catalyst;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** Walks Catalyst plans, subqueries included, whether or not they are already analyzed. */
public final class Trees {
  private Trees() {}

  public static List<LogicalPlan> nodes(LogicalPlan plan) {
    List<LogicalPlan> nodes = new ArrayList<>();
    collect(plan, nodes);
    return nodes;
  }

  private static void collect(LogicalPlan plan, List<LogicalPlan> nodes) {
    nodes.add(plan);
    Scala.stream(plan.children()).forEach(child -> collect(child, nodes));
    if (plan.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      Scala.stream(plan.subqueries()).forEach(subquery -> collect(subquery, nodes));
    }
  }

  public static <T> List<T> find(LogicalPlan plan, Class<T> type) {
    return nodes(plan).stream().filter(type::isInstance).map(type::cast).toList();
  }

  public static LogicalPlan replace(LogicalPlan plan, UnaryOperator<LogicalPlan> bottomUp) {
    return AnalysisHelper$.MODULE$.allowInvokingTransformsInAnalyzer(
        Scala.thunk(() -> plan.transformUpWithSubqueries(Scala.total(bottomUp))));
  }

  /** Changes every part of one node's expressions, from the leaves up. */
  public static LogicalPlan replaceExpressions(LogicalPlan node, UnaryOperator<Expression> change) {
    return mapExpressions(node, root -> Exprs.replace(root, change));
  }

  /** Changes each whole expression of one node. */
  public static LogicalPlan mapExpressions(LogicalPlan node, UnaryOperator<Expression> change) {
    return (LogicalPlan) node.mapExpressions(change::apply);
  }
}
