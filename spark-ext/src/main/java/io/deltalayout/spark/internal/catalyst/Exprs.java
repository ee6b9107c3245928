package io.deltalayout.spark.internal.catalyst;

import java.time.ZoneId;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedExtractValue;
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
import org.apache.spark.sql.delta.util.AnalysisHelper.FakeLogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import scala.Option;

/** Builds Catalyst expressions, whose constructors are awkward from Java. */
public final class Exprs {
  private Exprs() {}

  public static Expression and(Expression left, Expression right) {
    return left.equals(Literal.TrueLiteral()) ? right : new And(left, right);
  }

  public static List<Expression> conjuncts(Expression condition) {
    if (!(condition instanceof And and)) {
      return List.of(condition);
    }
    return Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream()).toList();
  }

  public static List<Attribute> columnsOf(Expression expression) {
    return Scala.list(expression.references().toSeq());
  }

  public static Set<ExprId> references(Expression expression) {
    return ids(columnsOf(expression));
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

  /** The same expression for any plan that has columns of these names. */
  public static Expression byName(Expression resolved) {
    return replaceColumns(resolved, column -> UnresolvedAttribute.quoted(column.name()));
  }

  public static Expression replaceColumns(Expression root, Function<Attribute, Expression> change) {
    return replace(root, node -> node instanceof Attribute column ? change.apply(column) : node);
  }

  /** Parses SQL in which {@code $1}, {@code $2} and so on, back-quoted, stand for the arguments. */
  public static Expression of(SparkSession spark, String template, Expression... arguments) {
    Expression parsed = Plans.parseExpression(spark, template);
    return resolve(spark, parsed, slot -> arguments[Integer.parseInt(slot.substring(1)) - 1]);
  }

  /** Resolves a parsed expression, given a resolved value for each top-level name in it. */
  public static Expression resolve(
      SparkSession spark, Expression parsed, Function<String, Expression> valueOf) {
    Expression filled =
        replace(
            parsed, node -> node instanceof UnresolvedAttribute name ? fill(name, valueOf) : node);
    Set<Attribute> inputs = new LinkedHashSet<>(columnsOf(filled));
    // A Project would have the analyzer restructure the plan around the expression.
    LogicalPlan holder =
        new FakeLogicalPlan(Scala.seqOf(filled), Scala.seqOf(Plans.emptyRelation(inputs)));
    return spark.sessionState().analyzer().execute(holder).expressions().head();
  }

  private static Expression fill(UnresolvedAttribute name, Function<String, Expression> valueOf) {
    List<String> parts = Scala.list(name.nameParts());
    Expression value = valueOf.apply(parts.remove(0));
    for (String field : parts) {
      value = new UnresolvedExtractValue(value, Plans.literal(field));
    }
    return value;
  }
}
