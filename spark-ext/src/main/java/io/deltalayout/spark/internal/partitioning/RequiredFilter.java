package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeIntoClause;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetOperation;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;

/**
 * {@code layout.requirePartitionFilter}. A query's form is judged before the optimizer folds its
 * conditions, but refused only here, when it runs: Spark also normalizes plans just to look them up
 * in its cache.
 */
public final class RequiredFilter extends Rule<LogicalPlan> {
  private static final TreeNodeTag<LayoutTable> UNFILTERED = new TreeNodeTag<>("layout.unfiltered");

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    for (LogicalPlan leaf : Scala.list(plan.collectLeaves())) {
      if (leaf.getTagValue(UNFILTERED).isDefined()) {
        throw refusal(leaf.getTagValue(UNFILTERED).get());
      }
    }
    return plan;
  }

  static void markForRefusal(LogicalPlan scan, LayoutTable table) {
    scan.setTagValue(UNFILTERED, table);
  }

  /** Refuses DML whose condition does not filter its target. */
  static void require(LayoutRelation target, Expression condition) {
    if (!isSatisfied(target, columnsOf(condition))) {
      throw refusal(target.hidden().table());
    }
  }

  /** ON limits the rows that match. Those that do not are limited by their clause alone. */
  static void require(LayoutRelation target, MergeIntoCommand merge) {
    if (!Exprs.conjuncts(merge.condition()).contains(Literal.FalseLiteral())) {
      require(target, merge.condition());
    }
    for (DeltaMergeIntoClause clause : Scala.list(merge.notMatchedBySourceClauses())) {
      if (!isSatisfied(
          target, columnsOf(Scala.optional(clause.condition()).orElse(Literal.TrueLiteral())))) {
        throw new LayoutException(
            refusal(target.hidden().table()).getMessage()
                + " Each NOT MATCHED BY SOURCE clause needs its own.");
      }
    }
  }

  static Set<HiddenColumns> violations(LogicalPlan plan, List<HiddenColumns> relations) {
    Set<HiddenColumns> violations = new HashSet<>();
    if (relations.stream().anyMatch(relation -> relation.table().requiresFilter())) {
      Map<Long, LogicalPlan> definitions = new HashMap<>();
      Trees.find(plan, CTERelationDef.class).forEach(def -> definitions.put(def.id(), def.child()));
      new Walk(definitions, violations).visit(plan, List.of());
    }
    return violations;
  }

  private static boolean isSatisfied(LayoutRelation relation, List<Set<ExprId>> conjuncts) {
    LayoutTable table = relation.hidden().table();
    if (!table.requiresFilter() || table.decorator().isPresent()) {
      return true;
    }
    List<AttributeReference> columns =
        HiddenColumns.extend(relation.columns(), relation.hidden().pseudo());
    Set<ExprId> allowed = new HashSet<>();
    filterColumns(table)
        .forEach(name -> Exprs.named(columns, name).ifPresent(it -> allowed.add(it.exprId())));
    return conjuncts.stream()
        .anyMatch(mentioned -> !mentioned.isEmpty() && allowed.containsAll(mentioned));
  }

  private static List<String> filterColumns(LayoutTable table) {
    List<String> names = new ArrayList<>();
    table.time().flatMap(TimePartitioning::column).ifPresent(names::add);
    table.pseudoColumns().forEach(field -> names.add(field.name()));
    table.info().partitioning().ordinaryColumns().forEach(column -> names.add(column.name()));
    return names;
  }

  private static List<Set<ExprId>> columnsOf(Expression condition) {
    return Exprs.conjuncts(condition).stream().map(Exprs::references).toList();
  }

  private static LayoutException refusal(LayoutTable table) {
    return LayoutException.of(
        "%s requires a partition filter (layout.requirePartitionFilter). Add a condition that mentions only %s, joined to any others by AND.",
        table.name(), String.join(" or ", filterColumns(table)));
  }

  /** Carries each conjunct, as the set of its columns, down to the scans that it filters. */
  private record Walk(Map<Long, LogicalPlan> definitions, Set<HiddenColumns> violations) {
    void visit(LogicalPlan node, List<Set<ExprId>> conjuncts) {
      Scala.<LogicalPlan>list(node.subqueries()).forEach(subquery -> visit(subquery, List.of()));
      if (node instanceof LayoutRelation relation) {
        if (!isSatisfied(relation, conjuncts)) {
          violations.add(relation.hidden());
        }
      } else if (node instanceof Filter filter) {
        visit(filter.child(), with(conjuncts, filter.condition()));
      } else if (node instanceof Join join) {
        List<Set<ExprId>> withOn =
            Scala.optional(join.condition()).map(on -> with(conjuncts, on)).orElse(conjuncts);
        String type = join.joinType().sql();
        // ON does not filter a side whose unmatched rows are kept.
        visit(join.left(), type.matches("(LEFT|FULL) OUTER|LEFT ANTI") ? conjuncts : withOn);
        visit(join.right(), type.matches("(RIGHT|FULL) OUTER") ? conjuncts : withOn);
      } else if (node instanceof WithCTE with) {
        visit(with.plan(), conjuncts);
      } else if (node instanceof CTERelationRef ref) {
        // Taken out meanwhile, since a recursive one refers to itself.
        LogicalPlan definition = definitions.remove(ref.cteId());
        if (definition != null) {
          visitByPosition(ref, definition, conjuncts);
          definitions.put(ref.cteId(), definition);
        }
      } else {
        for (LogicalPlan child : Scala.list(node.children())) {
          if (node instanceof Union || node instanceof SetOperation) {
            visitByPosition(node, child, conjuncts);
          } else {
            visit(
                child,
                node instanceof GlobalLimit ? List.of() : translate(conjuncts, aliases(node)));
          }
        }
      }
    }

    private void visitByPosition(
        LogicalPlan parent, LogicalPlan child, List<Set<ExprId>> conjuncts) {
      Map<ExprId, Set<ExprId>> sources = new HashMap<>();
      for (int i = 0; i < parent.output().size(); i++) {
        sources.put(parent.output().apply(i).exprId(), Set.of(child.output().apply(i).exprId()));
      }
      visit(child, translate(conjuncts, sources));
    }

    private static Map<ExprId, Set<ExprId>> aliases(LogicalPlan node) {
      Map<ExprId, Set<ExprId>> sources = new HashMap<>();
      for (Expression expression : Scala.list(node.expressions())) {
        if (expression instanceof Alias alias
            && !alias.containsPattern(TreePattern.AGGREGATE_EXPRESSION())
            && !alias.containsPattern(TreePattern.WINDOW_EXPRESSION())) {
          sources.put(alias.exprId(), Exprs.references(alias));
        }
      }
      return sources;
    }

    private static List<Set<ExprId>> translate(
        List<Set<ExprId>> conjuncts, Map<ExprId, Set<ExprId>> sources) {
      Function<ExprId, Stream<ExprId>> origin = id -> sources.getOrDefault(id, Set.of(id)).stream();
      return conjuncts.stream()
          .map(ids -> ids.stream().flatMap(origin).collect(Collectors.toSet()))
          .toList();
    }

    private static List<Set<ExprId>> with(List<Set<ExprId>> conjuncts, Expression condition) {
      return Stream.concat(conjuncts.stream(), columnsOf(condition).stream()).toList();
    }
  }
}
