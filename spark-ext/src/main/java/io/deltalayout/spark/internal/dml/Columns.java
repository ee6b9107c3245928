package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** Finds top-level columns by the names that a table's metadata gives them. */
final class Columns {
  private Columns() {}

  /** Those of {@code names} that the plan has, in that order. */
  static List<Attribute> named(LogicalPlan plan, List<String> names) {
    List<Attribute> output = Scala.list(plan.output());
    return names.stream()
        .flatMap(name -> output.stream().filter(column -> column.name().equalsIgnoreCase(name)))
        .toList();
  }

  static List<Column> quoted(List<String> names) {
    return new ArrayList<>(names.stream().map(Plans::named).toList());
  }

  /** Those of {@code names} that an optimized plan hands on just as it read them. */
  static Set<String> unchanged(LogicalPlan optimized, List<String> names) {
    LogicalPlan scan = optimized.collectLeaves().head();
    Set<String> unchanged = new HashSet<>();
    for (Attribute column : named(optimized, names)) {
      if (named(scan, List.of(column.name())).stream()
          .anyMatch(origin(column, optimized)::semanticEquals)) {
        unchanged.add(column.name());
      }
    }
    return unchanged;
  }

  private static Expression origin(Attribute column, LogicalPlan plan) {
    if (!(plan instanceof Project || plan instanceof Filter)) {
      return column;
    }
    LogicalPlan child = plan.children().head();
    for (Expression computed : Scala.list(plan.expressions())) {
      if (computed instanceof Alias alias && alias.exprId().equals(column.exprId())) {
        return alias.child() instanceof Attribute renamed ? origin(renamed, child) : alias.child();
      }
    }
    return origin(column, child);
  }
}
