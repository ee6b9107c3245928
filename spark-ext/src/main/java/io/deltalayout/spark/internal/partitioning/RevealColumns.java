package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.Transactions;
import io.deltalayout.spark.internal.delta.UtcDates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.DataTypes;

/**
 * Expands our relations into plans that stock Delta runs. It is a normalization rule: the first
 * step that a finished query passes, whichever interface built it, and the form in which Spark
 * caches it.
 */
public final class RevealColumns extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public RevealColumns(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Transactions.watchThisThread(spark);
    if (!(plan instanceof MergeIntoCommand given)) {
      return reveal(plan);
    }
    MergeIntoCommand merge = NameInMergeConditions.restore(given);
    // Delta may copy the source aside before it evaluates the conditions.
    Set<ExprId> sourceTimes = partitionTimes(merge.source(), hiddenIn(merge.source()));
    LogicalPlan inUtc =
        sourceTimes.isEmpty()
            ? merge
            : Trees.mapExpressions(merge, new UtcDates(sourceTimes)::rewrite);
    return CompleteMerge.of(spark, (MergeIntoCommand) inUtc);
  }

  private static List<HiddenColumns> hiddenIn(LogicalPlan plan) {
    List<HiddenColumns> hidden = new ArrayList<>();
    for (LogicalPlan node : Trees.nodes(plan)) {
      if (node instanceof LayoutRelation relation) {
        hidden.add(relation.hidden());
      } else if (node instanceof LayoutStream stream) {
        hidden.add(stream.hidden());
      }
    }
    return hidden;
  }

  static LogicalPlan reveal(LogicalPlan plan) {
    List<HiddenColumns> hidden = hiddenIn(plan);
    if (hidden.isEmpty()) {
      return plan;
    }
    Set<HiddenColumns> unfiltered = RequiredFilter.violations(plan, hidden);
    Set<ExprId> used = used(plan);
    UtcDates utcDates = new UtcDates(partitionTimes(plan, hidden));
    return Trees.replace(
        plan,
        node -> {
          if (node instanceof LayoutRelation relation) {
            return reveal(relation, used, unfiltered.contains(relation.hidden()));
          }
          return node instanceof LayoutStream stream
              ? stream.revealed()
              : Trees.mapExpressions(node, utcDates::rewrite);
        });
  }

  private static LogicalPlan reveal(LayoutRelation relation, Set<ExprId> used, boolean unfiltered) {
    HiddenColumns hidden = relation.hidden();
    // With an unused _metadata in the scan, a write would not find the cached plans to refresh.
    List<AttributeReference> fileMetadata =
        hidden.fileMetadata().stream().filter(column -> used.contains(column.exprId())).toList();
    Set<ExprId> unused = Exprs.ids(hidden.fileMetadata());
    unused.removeAll(used);
    List<AttributeReference> output =
        relation.columns().stream().filter(column -> !unused.contains(column.exprId())).toList();
    LogicalPlan rows =
        DeferPadding.scan(
            HiddenColumns.extend(hidden.storedOutput(output), fileMetadata),
            columns -> {
              LogicalRelation scan = relation.scan(columns);
              if (unfiltered) {
                RequiredFilter.markForRefusal(scan, hidden.table());
              }
              return scan;
            });
    return hidden.over(rows, output);
  }

  private static Set<ExprId> used(LogicalPlan plan) {
    Set<ExprId> used = new HashSet<>(Exprs.ids(Plans.output(plan)));
    for (LogicalPlan node : Trees.nodes(plan)) {
      for (Attribute column : Scala.<Attribute>list(node.references().toSeq())) {
        // The last defence against a filter that Delta would ignore; see HiddenColumns.
        if (PseudoColumns.isPseudo(column.name()) && MetadataAttribute.isValid(column.metadata())) {
          throw new IllegalStateException(
              column.name() + " is still marked as a metadata column in " + node.nodeName());
        } else if (node.children().nonEmpty()) {
          used.add(column.exprId());
        }
      }
    }
    return used;
  }

  /**
   * {@code _PARTITIONTIME} and the columns that take their values from it, in views and common
   * table expressions too.
   */
  private static Set<ExprId> partitionTimes(LogicalPlan plan, List<HiddenColumns> hidden) {
    Set<ExprId> times = new HashSet<>();
    for (HiddenColumns columns : hidden) {
      times.addAll(
          Exprs.ids(
              columns.pseudo().stream().filter(it -> PseudoColumns.isTime(it.name())).toList()));
    }
    List<Map.Entry<ExprId, Expression>> sources = new ArrayList<>();
    Map<Long, List<Attribute>> definitions = new HashMap<>();
    Trees.find(plan, CTERelationDef.class)
        .forEach(def -> definitions.put(def.id(), Scala.list(def.output())));
    for (LogicalPlan node : Trees.nodes(plan)) {
      if (node instanceof CTERelationRef ref) {
        List<Attribute> defined = definitions.getOrDefault(ref.cteId(), List.of());
        for (int i = 0; i < defined.size(); i++) {
          sources.add(Map.entry(ref.output().apply(i).exprId(), defined.get(i)));
        }
      } else if (node instanceof Union) {
        for (LogicalPlan branch : Scala.list(node.children())) {
          for (int i = 0; i < branch.output().size(); i++) {
            sources.add(Map.entry(node.output().apply(i).exprId(), branch.output().apply(i)));
          }
        }
      }
      for (Expression expression : Scala.list(node.expressions())) {
        if (expression instanceof Alias alias && alias.dataType().equals(DataTypes.TimestampType)) {
          sources.add(Map.entry(alias.exprId(), withoutIdleCast(alias.child())));
        }
      }
    }
    int known;
    do {
      known = times.size();
      for (Map.Entry<ExprId, Expression> source : sources) {
        if (new UtcDates(times).isPartitionTime(source.getValue())) {
          times.add(source.getKey());
        }
      }
    } while (times.size() > known);
    return times;
  }

  private static Expression withoutIdleCast(Expression value) {
    return value instanceof Cast cast && cast.dataType().equals(cast.child().dataType())
        ? cast.child()
        : value;
  }
}
