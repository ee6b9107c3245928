package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.RowRefusal;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AesEncrypt;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.delta.metric.IncrementMetric;

/**
 * Finds the values that may differ when a task runs again, as it does after an executor is lost. A
 * shuffle by such a value would then send a row to no task, or to two.
 */
final class Reruns {
  private static final String SPARKS_OWN = "org.apache.spark.sql.catalyst.expressions.";

  private Reruns() {}

  /** Whether every row, and the choice of rows, is the same each time. */
  static boolean repeats(LogicalPlan plan) {
    return !plan.exists(node -> node.expressions().exists(Reruns::varies));
  }

  /** Whether a row has the same values in these columns each time, whatever its others hold. */
  static boolean repeats(LogicalPlan plan, List<String> columns) {
    return Collections.disjoint(varying(plan), Exprs.ids(Columns.named(plan, columns)));
  }

  private static Set<ExprId> varying(LogicalPlan plan) {
    Set<ExprId> inputs = new HashSet<>();
    plan.children().foreach(child -> inputs.addAll(varying(child)));
    Predicate<Expression> isAffected =
        value -> varies(value) || !Collections.disjoint(inputs, Exprs.references(value));
    if (plan instanceof Project project) {
      return Exprs.ids(
          Scala.stream(project.projectList())
              .filter(column -> isAffected.test((Expression) column))
              .toList());
    }
    boolean onlyChoosesRows =
        plan instanceof Filter || plan instanceof Join || plan instanceof SubqueryAlias;
    if (onlyChoosesRows || (inputs.isEmpty() && !plan.expressions().exists(Reruns::varies))) {
      return inputs;
    }
    return Exprs.ids(Plans.output(plan));
  }

  /** An expression's own word is not enough: {@code aes_encrypt} and many a UDF claim too much. */
  private static boolean varies(Expression value) {
    return value.exists(node -> !isBuiltIn(node) || isRandom(node) || runsOtherCode(node));
  }

  private static boolean isRandom(Expression node) {
    return (node instanceof Nondeterministic && !(node instanceof IncrementMetric))
        || (node.children().isEmpty() && !node.deterministic())
        || node instanceof AesEncrypt
        || (node instanceof StaticInvoke call && call.functionName().equals("aesEncrypt"))
        || node.nodeName().contains("Sketch");
  }

  private static boolean runsOtherCode(Expression node) {
    return node instanceof UserDefinedExpression
        || node instanceof SubqueryExpression
        || node instanceof ApplyFunctionExpression
        || node instanceof Invoke
        || (node instanceof StaticInvoke call
            && !call.staticObject().getName().startsWith("org.apache.spark."));
  }

  private static boolean isBuiltIn(Expression node) {
    return node instanceof RowRefusal
        || Stream.of(
                SPARKS_OWN, "org.apache.spark.sql.catalyst.plans.", "org.apache.spark.sql.delta.")
            .anyMatch(node.getClass().getName()::startsWith);
  }
}
