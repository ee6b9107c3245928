package io.deltalayout.spark.internal.copy;

import io.deltalayout.plan.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Conditions;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.stats.Proof;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.constraints.Constraint;
import org.apache.spark.sql.delta.constraints.Constraints;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * Holds files that move unread to the target's constraints and generated columns. The source's own
 * constraints, partition values and statistics prove what they can, and one scan of the columns
 * concerned settles the rest.
 */
record ConstraintCheck(CopyJob job) {

  private record Demand(String description, Expression condition) {}

  /** Describes a rule that some row of the files breaks. */
  Optional<String> violation(List<PlannedFile> files) {
    Set<Expression> ofSource =
        rules(job.source.metadata()).stream().map(Demand::condition).collect(Collectors.toSet());
    Set<PlannedFile> toScan = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Demand> unproven = new ArrayList<>();
    for (Demand rule : files.isEmpty() ? List.<Demand>of() : rules(job.txn.metadata())) {
      List<PlannedFile> open = unproven(rule, ofSource.contains(rule.condition()), files);
      if (!open.isEmpty()) {
        unproven.add(rule);
        toScan.addAll(open);
      }
    }
    return unproven.isEmpty() ? Optional.empty() : scan(unproven, List.copyOf(toScan));
  }

  private List<Demand> rules(Metadata table) {
    List<Demand> rules = new ArrayList<>();
    for (Constraint constraint : Scala.list(Constraints.getAll(table, job.spark()))) {
      if (constraint instanceof Constraints.NotNull notNull) {
        UnresolvedAttribute column = new UnresolvedAttribute(notNull.column());
        rules.add(new Demand("NOT NULL on column " + column.name(), new IsNotNull(column)));
      } else if (constraint instanceof Constraints.Check check) {
        String description = "constraint %s %s".formatted(check.name(), check.expression().sql());
        rules.add(new Demand(description, check.expression()));
      }
    }
    for (StructField field : table.schema().fields()) {
      Expression column = UnresolvedAttribute.quoted(field.name());
      Scala.optional(GeneratedColumn.getGenerationExpression(field))
          .map(value -> new EqualNullSafe(column, value))
          .ifPresent(is -> rules.add(new Demand("generated column " + is.sql(), is)));
    }
    return rules;
  }

  private List<PlannedFile> unproven(Demand rule, boolean alsoInSource, List<PlannedFile> files) {
    boolean sameValues =
        alsoInSource
            && !rule.condition()
                .exists(leaf -> leaf instanceof UnresolvedAttribute used && !isUnchanged(used));
    if (sameValues && rule.condition() instanceof IsNotNull) {
      return List.of();
    }
    Expression analyzed =
        PartitionFilters.analyze(job.target, job.txn.snapshot(), rule.condition());
    Expression condition = PartitionFilters.evaluable(analyzed);
    if (sameValues && !dependsOnZone(condition) && !dependsOnTheMoment(analyzed)) {
      return List.of();
    }
    if (Exprs.columnsOf(condition).stream()
        .allMatch(used -> job.txn.metadata().partitionColumns().contains(used.name()))) {
      return TargetPartitions.outside(job, files, condition);
    }
    Function<DataFile, Proof.Verdict> proof =
        Proof.of(
            new Conditions(job.sourceState, job.source.schema()).of(condition), job.sourceState);
    boolean readsNewValues =
        Exprs.columnsOf(condition).stream()
            .anyMatch(used -> job.newPartitionValues.containsKey(used.name()) || isPadded(used));
    return files.stream()
        .filter(file -> readsNewValues || proof.apply(file.source()) != Proof.Verdict.EVERY_ROW)
        .toList();
  }

  /** Such a value is padded on its way to the target. */
  private boolean isPadded(Attribute used) {
    return StoredColumns.field(job.source.schema(), used.name())
        .filter(Padding::appliesTo)
        .isPresent();
  }

  private boolean isUnchanged(UnresolvedAttribute column) {
    String name = column.nameParts().head();
    Optional<StructField> wanted = StoredColumns.field(job.txn.metadata().schema(), name);
    return wanted.isPresent()
        && !job.newPartitionValues.containsKey(wanted.get().name())
        && StoredColumns.field(job.source.schema(), name)
            .filter(
                had -> DataType.equalsIgnoreNullability(had.dataType(), wanted.get().dataType()))
            .isPresent();
  }

  /** Such a condition held when the source was written, and may not now. */
  private static boolean dependsOnTheMoment(Expression condition) {
    return !condition.deterministic()
        || condition.containsPattern(TreePattern.CURRENT_LIKE())
        || condition.exists(UserDefinedExpression.class::isInstance);
  }

  /** The source's writer may have checked such a condition in another time zone than ours. */
  private static boolean dependsOnZone(Expression condition) {
    return condition.exists(
        node ->
            node instanceof Cast cast
                ? cast.needsTimeZone()
                : node instanceof TimeZoneAwareExpression);
  }

  private Optional<String> scan(List<Demand> rules, List<PlannedFile> files) {
    Column broken = functions.lit(null);
    for (Demand rule : rules) {
      Column holds = Plans.column(rule.condition()).eqNullSafe(true);
      broken = functions.coalesce(broken, functions.when(functions.not(holds), rule.description()));
    }
    Dataset<Row> found =
        SourceRows.of(job, files).select(broken.as("rule")).where("rule IS NOT NULL").distinct();
    return job.readingSource(found::collectAsList).stream()
        .findFirst()
        .map(row -> row.getString(0));
  }
}
