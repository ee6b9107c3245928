package io.deltalayout.spark.delta;

import io.deltalayout.spark.shim.SparkShim;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.RLike;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import scala.Option;

/**
 * Makes a DATE or a date-only string that is compared with {@code _PARTITIONTIME} mean that UTC
 * day. Spark's type coercion has already cast it in the session's zone, and this redoes those
 * casts.
 *
 * @param partitionTimes the columns that are {@code _PARTITIONTIME}, under any name
 */
public record UtcDates(Set<ExprId> partitionTimes) {
  private static final String DATE_ONLY = "^ *[+-]?[0-9]{4,}(-[0-9]{1,2}){0,2} *$";

  public Expression rewrite(Expression expression) {
    return expression.transformDown(Scala.total(this::rewriteNode));
  }

  private Expression rewriteNode(Expression node) {
    if (node.nodeName().equals("With")
        && node.children().exists(def -> def.children().exists(this::isPartitionTime))) {
      return SparkShim.inlineCommon(node);
    }
    if (node instanceof InSubquery in
        && in.values().size() == 1
        && isPartitionTime(in.values().head())) {
      return withInstants(in);
    }
    boolean compares = node instanceof BinaryComparison || node instanceof In;
    if (!compares || !node.children().exists(this::isPartitionTime)) {
      return node;
    }
    List<Expression> sides =
        Scala.<Expression>list(node.children()).stream().map(UtcDates::instant).toList();
    return sides.stream().allMatch(side -> side.dataType().equals(DataTypes.TimestampType))
        ? node.withNewChildren(Scala.seq(sides))
        : node;
  }

  /** Coercion casts a subquery's column in a projection on top of it. */
  private static Expression withInstants(InSubquery in) {
    if (!(in.query().plan() instanceof Project casts
        && casts.projectList().head() instanceof Alias alias)) {
      return in;
    }
    NamedExpression value =
        Expressions.alias(instant(alias.child()), alias.name(), alias.exprId(), alias.metadata());
    LogicalPlan values = new Project(Scala.seq(List.of(value)), casts.child());
    return new InSubquery(
        Scala.seq(List.of(instant(in.values().head()))), in.query().withNewPlan(values));
  }

  private boolean isPartitionTime(Expression side) {
    Expression column = uncoerced(side);
    if (column instanceof OuterReference outer) {
      return partitionTimes.contains(outer.exprId());
    }
    return column instanceof Attribute attribute && partitionTimes.contains(attribute.exprId());
  }

  /** One side of a comparison as a TIMESTAMP, if it is a time or a string. */
  public static Expression instant(Expression side) {
    Expression value = uncoerced(side);
    if (value.dataType().equals(DataTypes.DateType)) {
      return PseudoColumns.utcMidnight(value);
    }
    if (value.dataType() instanceof StringType && value.deterministic()) {
      ZoneId zone = Snapshots.sessionZone(SparkSession.active());
      Expression withTime =
          side.dataType().equals(DataTypes.TimestampType)
              ? side
              : Expressions.cast(value, DataTypes.TimestampType, zone);
      Expression day =
          new Cast(
              value, DataTypes.DateType, Option.apply("UTC"), EvalMode.fromSQLConf(SQLConf.get()));
      return new If(
          new RLike(value, Plans.literal(DATE_ONLY)), PseudoColumns.utcMidnight(day), withTime);
    }
    return value.dataType().equals(DataTypes.TimestampType) ? value : side;
  }

  /** Without the cast that Spark added, which reads a date in the session's zone. */
  public static Expression uncoerced(Expression side) {
    return side instanceof Cast cast && cast.getTagValue(Cast.USER_SPECIFIED_CAST()).isEmpty()
        ? cast.child()
        : side;
  }
}
