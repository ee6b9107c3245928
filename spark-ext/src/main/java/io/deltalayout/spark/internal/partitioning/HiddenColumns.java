package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.StructField;

/**
 * What a relation of ours offers by name only.
 *
 * @param pseudo carry no metadata-column marker: Delta ignores a filter on a marked column while
 *     Spark trusts it to have been applied, so a DELETE would remove every row
 * @param fileMetadata Spark's {@code _metadata}
 */
record HiddenColumns(
    LayoutTable table, List<AttributeReference> pseudo, List<AttributeReference> fileMetadata) {
  List<AttributeReference> all() {
    return Stream.concat(pseudo.stream(), fileMetadata.stream()).toList();
  }

  /** {@code output} followed by those of {@code wanted} that it lacks. */
  static <A extends Attribute> List<A> extend(List<A> output, List<? extends A> wanted) {
    Set<ExprId> present = Exprs.ids(output);
    return Stream.<A>concat(
            output.stream(), wanted.stream().filter(column -> !present.contains(column.exprId())))
        .toList();
  }

  /** With new ids, taken from {@code renewed} for columns that {@code output} already shows. */
  HiddenColumns renewed(List<? extends Attribute> output, List<? extends Attribute> renewed) {
    List<ExprId> shown = output.stream().map(Attribute::exprId).toList();
    UnaryOperator<AttributeReference> renew =
        column ->
            shown.contains(column.exprId())
                ? column.withExprId(renewed.get(shown.indexOf(column.exprId())).exprId())
                : column.newInstance();
    return new HiddenColumns(
        table, pseudo.stream().map(renew).toList(), fileMetadata.stream().map(renew).toList());
  }

  /** The table's columns as stock Delta has them, keeping the ids of those in {@code output}. */
  List<AttributeReference> storedOutput(List<AttributeReference> output) {
    Set<ExprId> hidden = Exprs.ids(all());
    List<AttributeReference> columns = new ArrayList<>(output);
    columns.removeIf(column -> hidden.contains(column.exprId()));
    return withStored(table, columns, Exprs::attribute);
  }

  /** Inserts something for each stored column at its place in the table's schema. */
  static <T> List<T> withStored(
      LayoutTable table, List<? extends T> visible, Function<StructField, T> stored) {
    List<T> all = new ArrayList<>(visible);
    StructField[] fields = table.plain().schema().fields();
    for (int i = 0; i < fields.length; i++) {
      if (table.storedColumns().contains(fields[i].name())) {
        all.add(Math.min(i, all.size()), stored.apply(fields[i]));
      }
    }
    return all;
  }

  /** Rewrites an expression over this relation into one over {@code stored}. */
  Expression substitute(Expression expression, List<? extends Attribute> stored) {
    return table
        .time()
        .map(time -> PseudoColumns.substitute(expression, pseudo, time.unit(), stored))
        .orElse(expression);
  }

  Optional<Expression> decoratorFilter(List<? extends Attribute> stored) {
    List<Attribute> partitionColumns =
        table.info().partitioning().timeColumns().stream()
            .<Attribute>map(column -> Exprs.named(stored, column.name()).orElseThrow())
            .toList();
    return table
        .decorator()
        .map(partition -> PartitionFilters.selecting(partition, partitionColumns));
  }

  /** A plan that gives {@code output} from a scan of the stored columns. */
  LogicalPlan over(LogicalPlan scan, List<? extends Attribute> output) {
    List<Attribute> stored = Scala.list(scan.output());
    LogicalPlan rows =
        decoratorFilter(stored).<LogicalPlan>map(filter -> new Filter(filter, scan)).orElse(scan);
    Set<ExprId> computed = Exprs.ids(pseudo);
    List<NamedExpression> columns = new ArrayList<>();
    for (Attribute column : output) {
      columns.add(
          computed.contains(column.exprId())
              ? Exprs.alias(
                  substitute(column, stored), column.name(), column.exprId(), column.metadata())
              : column);
    }
    return new Project(Scala.seq(columns), rows);
  }
}
