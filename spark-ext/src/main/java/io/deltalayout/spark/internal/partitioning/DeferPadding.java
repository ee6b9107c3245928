package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * Spark pads CHAR columns in a projection over each relation, and an alias over that hides the
 * pseudo columns. So the projection is taken out, and {@link #scan} puts it back when the query is
 * finished.
 */
public final class DeferPadding extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.exists(LayoutRelation.class::isInstance)) {
      return plan;
    }
    return plan.resolveOperatorsUpWithNewOutput(Scala.total(DeferPadding::withoutPadding));
  }

  /** The relation as it was, ids and all, and what the plan above must call its columns again. */
  private static Tuple2<LogicalPlan, Seq<Tuple2<Attribute, Attribute>>> withoutPadding(
      LogicalPlan node) {
    if (!(node instanceof Project project
        && project.child() instanceof LayoutRelation relation
        && onlyPads(project, relation))) {
      return new Tuple2<>(node, Scala.emptySeq());
    }
    List<AttributeReference> columns = new ArrayList<>();
    List<Tuple2<Attribute, Attribute>> renamed = new ArrayList<>();
    for (AttributeReference stored : relation.columns()) {
      Attribute padded = project.output().apply(columns.size());
      columns.add(stored.withMetadata(padded.metadata()));
      renamed.add(new Tuple2<>(padded, stored.withMetadata(padded.metadata())));
    }
    return new Tuple2<>(relation.withOutput(columns), Scala.seq(renamed));
  }

  private static boolean onlyPads(Project project, LayoutRelation relation) {
    List<AttributeReference> stored = relation.columns();
    List<NamedExpression> selected = Scala.list(project.projectList());
    IntPredicate isAsStored =
        i ->
            selected.get(i) instanceof Alias alias
                ? pads(alias, stored.get(i))
                : selected.get(i).equals(stored.get(i));
    return selected.size() == stored.size()
        && selected.stream().anyMatch(Alias.class::isInstance)
        && IntStream.range(0, stored.size()).allMatch(isAsStored);
  }

  private static boolean pads(Alias alias, AttributeReference column) {
    return alias.resolved()
        && alias.name().equals(column.name())
        && !(alias.child() instanceof Attribute)
        && CharVarcharUtils.addPaddingForScan(column.withMetadata(alias.metadata()))
            .semanticEquals(alias.child());
  }

  /** A scan that gives these columns as a SELECT sees them. */
  static LogicalPlan scan(
      List<AttributeReference> columns, Function<List<AttributeReference>, LogicalPlan> scanOf) {
    List<AttributeReference> stored = new ArrayList<>();
    List<NamedExpression> selected = new ArrayList<>();
    for (AttributeReference column : columns) {
      boolean isPadded = Padding.changes(column);
      AttributeReference raw = isPadded ? column.newInstance() : column;
      stored.add(isPadded ? CharVarcharUtils.cleanAttrMetadata(raw) : raw);
      selected.add(
          isPadded
              ? Exprs.alias(
                  Padding.asSelected(raw), column.name(), column.exprId(), column.metadata())
              : column);
    }
    return stored.equals(columns)
        ? scanOf.apply(columns)
        : new Project(Scala.seq(selected), scanOf.apply(stored));
  }
}
