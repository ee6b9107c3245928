package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.NodeShim;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.StoredColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.InsertStarAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Lets a MERGE in SQL name the pseudo columns. Delta resolves a MERGE against its target's output
 * alone, so they join that output, and {@link CompleteMerge} takes them out again.
 */
public final class NameInMerge extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsDown(Scala.total(NameInMerge::rewrite));
  }

  static boolean evolves(MergeIntoTable merge) {
    return SparkShim.asksForEvolution(merge)
        || (Boolean) SQLConf.get().getConf(DeltaSQLConf.DELTA_SCHEMA_AUTO_MIGRATE());
  }

  private static LogicalPlan rewrite(LogicalPlan node) {
    return node instanceof MergeIntoTable merge && merge.childrenResolved()
        ? ofTarget(NameInMergeSource.rewrite(merge))
        : node;
  }

  /** Tells what the user assigned from what Delta fills in, and undoes Delta's cast. */
  private static Expression assigned(Expression value) {
    return new KnownFloatingPointNormalized(value);
  }

  static Optional<Expression> findAssigned(Expression aligned) {
    return Scala.optional(aligned.find(part -> part instanceof KnownFloatingPointNormalized))
        .map(marker -> marker.children().head());
  }

  private static LogicalPlan ofTarget(MergeIntoTable merge) {
    if (!(EliminateSubqueryAliases.apply(merge.targetTable()) instanceof LayoutRelation relation)
        || relation.hidden().pseudo().isEmpty()
        || !involvesPseudoColumns(merge)) {
      return merge;
    }
    boolean evolves = evolves(merge);
    UnaryOperator<MergeAction> rewrite =
        action -> {
          // With schema evolution a star covers the source's columns, and can stay.
          if (action instanceof UpdateStarAction star && !evolves) {
            return update(star.condition(), fromSource(relation, merge.sourceTable()));
          }
          if (action instanceof InsertStarAction star && !evolves) {
            return new InsertAction(
                star.condition(), Scala.seq(fromSource(relation, merge.sourceTable())));
          }
          if (action instanceof UpdateAction update) {
            return update(update.condition(), marked(Scala.list(update.assignments())));
          }
          return action instanceof InsertAction insert ? insert(insert, relation) : action;
        };
    LayoutRelation showing = relation.showing(relation.hidden().pseudo());
    LogicalPlan target =
        Trees.replace(merge.targetTable(), node -> node instanceof LayoutRelation ? showing : node);
    return Trees.mapExpressions(
        merge.withNewChildren(Scala.seqOf(target, merge.sourceTable())),
        part -> part instanceof MergeAction action ? rewrite.apply(action) : part);
  }

  private static boolean involvesPseudoColumns(MergeIntoTable merge) {
    return merge.sourceTable().output().exists(column -> StoredColumns.isReserved(column.name()))
        || merge.expressions().exists(expression -> expression.exists(NameInMerge::isPseudo));
  }

  private static boolean isPseudo(Expression expression) {
    return expression instanceof UnresolvedAttribute name
        && PseudoColumns.isPseudo(name.nameParts().last());
  }

  private static MergeAction update(Option<Expression> condition, List<Assignment> assignments) {
    return NodeShim.update(condition, Scala.seq(assignments));
  }

  /** A column list without a pseudo column means the current time, whatever the source has. */
  private static MergeAction insert(InsertAction insert, LayoutRelation target) {
    List<Assignment> assignments = new ArrayList<>(marked(Scala.list(insert.assignments())));
    if (assignments.stream().noneMatch(assignment -> isPseudo(assignment.key()))) {
      Expression unnamed = assigned(CompleteMerge.CURRENT_PARTITION);
      assignments.add(
          new Assignment(
              UnresolvedAttribute.quoted(target.hidden().pseudo().get(0).name()), unnamed));
    }
    return new InsertAction(insert.condition(), Scala.seq(assignments));
  }

  private static List<Assignment> marked(List<Assignment> assignments) {
    return assignments.stream()
        .map(
            item ->
                isPseudo(item.key()) ? new Assignment(item.key(), assigned(item.value())) : item)
        .toList();
  }

  private static List<Assignment> fromSource(LayoutRelation target, LogicalPlan source) {
    List<Attribute> columns = Scala.list(source.output());
    List<Assignment> assignments = new ArrayList<>();
    for (String name : target.columns().stream().map(Attribute::name).toList()) {
      Optional<Attribute> value = Exprs.named(columns, name);
      if (value.isEmpty()) {
        throw LayoutException.of(
            "Cannot MERGE into %s with *: the source has no column %s.",
            target.hidden().table().name(), name);
      }
      assignments.add(new Assignment(UnresolvedAttribute.quoted(name), value.get()));
    }
    return assignments;
  }
}
