package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.StoredColumns;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeAction;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeIntoClause;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeIntoMatchedClause;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeIntoNotMatchedBySourceClause;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeIntoNotMatchedClause;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Gives a MERGE that Delta has aligned with the visible columns the stored ones too. This comes
 * after analysis because {@code DeltaTable.merge} passes no analyzer rule.
 */
final class CompleteMerge {
  /**
   * Assigned to a pseudo column, it stands for the current partition. No real one starts at this
   * time.
   */
  static final Expression CURRENT_PARTITION =
      Plans.literal(Instant.parse("0001-01-01T00:00:00.000001Z"));

  private final MergeIntoCommand merge;
  private final DmlTarget target;
  private final RowStamp stamp;
  private final List<Expression> now;

  private CompleteMerge(SparkSession spark, MergeIntoCommand merge, DmlTarget target) {
    this.merge = merge;
    this.target = target;
    this.stamp = RowStamp.of(spark, target.table());
    this.now = stamp.partitioning().isByIngestion() ? stamp.now() : List.of();
  }

  static LogicalPlan of(SparkSession spark, MergeIntoCommand merge) {
    Optional<DmlTarget> target = DmlTarget.of(merge.target());
    if (target.isEmpty()) {
      return merge;
    }
    target.get().table().requireUndecorated("MERGE");
    RequiredFilter.require(target.get().relation(), merge);
    return new CompleteMerge(spark, merge, target.get()).complete();
  }

  private LogicalPlan complete() {
    Option<StructType> schema = merge.migratedSchema().map(this::withStored);
    return merge.copy(
        merge.source(),
        target.plan(),
        merge.catalogTable(),
        merge.targetFileIndex(),
        Padding.asSelected(target.rewrite(merge.condition())),
        clauses(merge.matchedClauses(), DeltaMergeIntoMatchedClause.class),
        clauses(merge.notMatchedClauses(), DeltaMergeIntoNotMatchedClause.class),
        clauses(merge.notMatchedBySourceClauses(), DeltaMergeIntoNotMatchedBySourceClause.class),
        schema,
        merge.trackHighWaterMarks(),
        merge.schemaEvolutionEnabled());
  }

  private StructType withStored(StructType evolved) {
    List<StructField> visible = List.of(StoredColumns.without(evolved, this::isOurs).fields());
    return DataTypes.createStructType(
        HiddenColumns.<StructField>withStored(target.table(), visible, field -> field));
  }

  private boolean isOurs(String column) {
    return target.table().time().isPresent()
        && StoredColumns.isReserved(column)
        && StoredColumns.field(target.table().schema(), column).isEmpty();
  }

  private <C extends DeltaMergeIntoClause> Seq<C> clauses(Seq<C> clauses, Class<C> type) {
    return Scala.seq(Scala.stream(clauses).map(clause -> type.cast(clause(clause))).toList());
  }

  private Expression clause(DeltaMergeIntoClause clause) {
    Expression rewritten = target.rewrite((Expression) clause);
    List<DeltaMergeAction> actions =
        Scala.list(((DeltaMergeIntoClause) rewritten).resolvedActions());
    if (actions.isEmpty() || target.table().time().isEmpty()) {
      return rewritten;
    }
    List<Expression> values =
        storedValues(actions, clause instanceof DeltaMergeIntoNotMatchedClause);
    List<DeltaMergeAction> visible =
        actions.stream().filter(action -> !isOurs(name(action))).toList();
    Function<String, DeltaMergeAction> assign =
        name ->
            DeltaShim.assignment(
                visible.get(0),
                Scala.seqOf(name),
                values.get(target.table().storedColumns().indexOf(name)));
    List<DeltaMergeAction> all =
        HiddenColumns.withStored(target.table(), visible, field -> assign.apply(field.name()));
    return rewritten.makeCopy(
        new Object[] {((DeltaMergeIntoClause) rewritten).condition(), Scala.seq(all)});
  }

  private List<Expression> storedValues(List<DeltaMergeAction> actions, boolean inserts) {
    Optional<DeltaMergeAction> assigned =
        actions.stream()
            .filter(action -> isOurs(name(action)) && NameInMerge.findAssigned(action).isPresent())
            .findFirst();
    Optional<Expression> value =
        assigned
            .flatMap(NameInMerge::findAssigned)
            .filter(given -> !given.equals(CURRENT_PARTITION));
    if (value.isPresent()) {
      return stamp.supplied(name(assigned.orElseThrow()), value.get());
    }
    for (DeltaMergeAction action : actions) {
      if (stamp.decidingColumn().filter(name(action)::equalsIgnoreCase).isPresent()) {
        return stamp.holding(action.expr());
      }
    }
    if (stamp.decidingColumn().isPresent()) {
      throw new IllegalStateException("Delta left the time column out of a clause.");
    }
    if (!inserts) {
      return target.table().storedColumns().stream().<Expression>map(target::column).toList();
    }
    List<Attribute> source = Scala.list(merge.source().output());
    boolean star =
        assigned.isEmpty()
            && actions.stream()
                .allMatch(action -> isOurs(name(action)) || takesItsNamesake(action, source));
    return star ? WrittenRows.supplied(stamp, source).orElse(now) : now;
  }

  /** How {@code INSERT *} looks once Delta has expanded it. */
  private static boolean takesItsNamesake(DeltaMergeAction action, List<Attribute> source) {
    return Exprs.named(source, name(action))
        .map(column -> Exprs.references(action.expr()).equals(Set.of(column.exprId())))
        .orElse(true);
  }

  private static String name(DeltaMergeAction action) {
    return action.targetColNameParts().head();
  }
}
