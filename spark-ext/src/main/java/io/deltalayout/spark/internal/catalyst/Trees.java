package io.deltalayout.spark.internal.catalyst;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** Walks Catalyst plans, subqueries included, whether or not they are already analyzed. */
public final class Trees {
  private Trees() {}

  public static void forEach(LogicalPlan plan, Consumer<LogicalPlan> visit) {
    visit.accept(plan);
    Scala.<LogicalPlan>list(plan.children()).forEach(child -> forEach(child, visit));
    if (plan.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      Scala.<LogicalPlan>list(plan.subqueries()).forEach(subquery -> forEach(subquery, visit));
    }
  }

  public static <T> List<T> find(LogicalPlan plan, Class<T> type) {
    List<T> found = new ArrayList<>();
    forEach(
        plan,
        node -> {
          if (type.isInstance(node)) {
            found.add(type.cast(node));
          }
        });
    return found;
  }

  public static LogicalPlan replace(LogicalPlan plan, UnaryOperator<LogicalPlan> bottomUp) {
    return AnalysisHelper$.MODULE$.allowInvokingTransformsInAnalyzer(
        Scala.thunk(() -> plan.transformUpWithSubqueries(Scala.total(bottomUp))));
  }

  /** Changes each whole expression of one node. */
  public static LogicalPlan mapExpressions(LogicalPlan node, UnaryOperator<Expression> change) {
    return (LogicalPlan) node.mapExpressions(change::apply);
  }
}
