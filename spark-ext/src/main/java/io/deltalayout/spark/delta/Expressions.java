package io.deltalayout.spark.delta;

import java.time.ZoneId;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import scala.Option;

/** Builds Catalyst expressions, whose constructors are awkward from Java. */
public final class Expressions {
  private Expressions() {}

  public static Expression and(Expression left, Expression right) {
    return left.equals(Literal.TrueLiteral()) ? right : new And(left, right);
  }

  public static List<Expression> conjuncts(Expression condition) {
    if (!(condition instanceof And and)) {
      return List.of(condition);
    }
    return Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream()).toList();
  }

  public static Set<ExprId> references(Expression expression) {
    return ids(Scala.<Attribute>list(expression.references().toSeq()));
  }

  public static Set<ExprId> ids(Collection<? extends NamedExpression> columns) {
    return columns.stream().map(NamedExpression::exprId).collect(Collectors.toSet());
  }

  public static <A extends NamedExpression> Optional<A> named(List<A> columns, String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }

  public static NamedExpression alias(Expression value, String name) {
    return alias(value, name, NamedExpression.newExprId(), Metadata.empty());
  }

  public static NamedExpression alias(Expression value, String name, ExprId id, Metadata metadata) {
    return new Alias(value, name, id, Scala.emptySeq(), Option.apply(metadata), Scala.emptySeq());
  }

  public static AttributeReference attribute(StructField field) {
    return DataTypeUtils.toAttribute(field);
  }

  /** A cast that yields NULL where it cannot convert. */
  public static Expression cast(Expression value, DataType type, ZoneId zone) {
    return value.dataType().equals(type)
        ? value
        : new Cast(value, type, Option.apply(zone.getId()), EvalMode.LEGACY());
  }

  public static Expression replace(Expression root, UnaryOperator<Expression> bottomUp) {
    return root.transformUp(Scala.total(bottomUp));
  }

  /** Parses SQL in which {@code $1}, {@code $2} and so on, back-quoted, stand for the arguments. */
  public static Expression of(SparkSession spark, String template, Expression... arguments) {
    Expression filled =
        replace(
            Plans.parseExpression(spark, template),
            node ->
                node instanceof UnresolvedAttribute slot
                    ? arguments[Integer.parseInt(slot.nameParts().head().substring(1)) - 1]
                    : node);
    Set<Attribute> inputs = new LinkedHashSet<>();
    for (Expression argument : arguments) {
      inputs.addAll(Scala.list(argument.references().toSeq()));
    }
    // A Project would have the analyzer restructure the plan around the expression.
    LogicalPlan holder =
        new org.apache.spark.sql.delta.util.AnalysisHelper.FakeLogicalPlan(
            Scala.seq(List.of(filled)), Scala.seq(List.of(Plans.emptyRelation(inputs))));
    return spark.sessionState().analyzer().execute(holder).expressions().head();
  }
}
