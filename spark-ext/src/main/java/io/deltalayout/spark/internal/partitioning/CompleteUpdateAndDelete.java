package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.UtcDates;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.DeltaDelete;
import org.apache.spark.sql.catalyst.plans.logical.DeltaUpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Hands a resolved UPDATE or DELETE to Delta in terms of the stored columns. */
public final class CompleteUpdateAndDelete extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public CompleteUpdateAndDelete(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsDown(Scala.total(this::complete));
  }

  private LogicalPlan complete(LogicalPlan node) {
    if (node instanceof DeltaDelete delete && delete.resolved()) {
      Optional<DmlTarget> target = DmlTarget.of(delete.child());
      return target.isEmpty()
          ? node
          : new DeltaDelete(target.get().plan(), target.get().where(delete.condition()));
    }
    return node instanceof DeltaUpdateTable update && update.resolved()
        ? DmlTarget.of(update.child()).map(target -> update(update, target)).orElse(node)
        : node;
  }

  private LogicalPlan update(DeltaUpdateTable update, DmlTarget target) {
    RowStamp stamp = RowStamp.of(spark, target.table());
    Set<ExprId> pseudo = Exprs.ids(target.relation().hidden().pseudo());
    List<Expression> columns = new ArrayList<>();
    List<Expression> values = new ArrayList<>();
    for (int i = 0; i < update.updateColumns().size(); i++) {
      Expression column = update.updateColumns().apply(i);
      Expression value = target.rewrite(update.updateExpressions().apply(i));
      if (column instanceof Attribute named && pseudo.contains(named.exprId())) {
        values.addAll(stamp.supplied(named.name(), UtcDates.uncoerced(value)));
        target.table().storedColumns().forEach(name -> columns.add(target.column(name)));
      } else {
        boolean decides =
            column instanceof Attribute named
                && stamp.decidingColumn().filter(named.name()::equalsIgnoreCase).isPresent();
        values.add(decides ? stamp.withinDecorator(value, column.dataType()) : value);
        columns.add(column);
      }
    }
    if (target.table().decorator().isPresent()) {
      keepGeneratedDate(stamp, target, columns, values);
    }
    return new DeltaUpdateTable(
        target.plan(), Scala.seq(columns), Scala.seq(values), target.where(update.condition()));
  }

  /** Delta would generate it anew, and so move the row out of the decorator's partition. */
  private void keepGeneratedDate(
      RowStamp stamp, DmlTarget target, List<Expression> columns, List<Expression> values) {
    Function<String, Integer> position =
        name -> columns.stream().map(target.column(name)::semanticEquals).toList().indexOf(true);
    ZoneId zone = Snapshots.sessionZone(spark);
    Function<StructField, Expression> updated =
        field ->
            position.apply(field.name()) < 0
                ? target.column(field.name())
                : Exprs.cast(values.get(position.apply(field.name())), field.dataType(), zone);
    Optional<Expression> date = stamp.generated(target.table().schema(), updated);
    if (date.isPresent() && position.apply(stamp.decidingColumn().orElseThrow()) < 0) {
      columns.add(target.column(stamp.decidingColumn().orElseThrow()));
      values.add(stamp.withinDecorator(date.get(), DataTypes.DateType));
    }
  }
}
