package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.RLike;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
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

  private static final Set<String> PICKS_ITS_FIRST_ARGUMENT =
      Set.of(
          "AggregateExpression WindowExpression Min Max MinBy MaxBy First Last AnyValue Lag Lead Nvl"
              .split(" "));

  public Expression rewrite(Expression expression) {
    return expression.transformDown(Scala.total(this::rewriteNode));
  }

  private Expression rewriteNode(Expression node) {
    if (node.nodeName().equals("With")
        && node.children().exists(def -> def.children().exists(this::isPartitionTime))) {
      return SparkShim.inlineCommon(node);
    }
    if (node instanceof InSubquery in) {
      return withInstants(in);
    }
    boolean compares = node instanceof BinaryComparison || node instanceof In || isChoice(node);
    if (node instanceof ArrayContains contains
        && isPartitionTime(contains.right())
        && uncoerced(contains.left()).dataType() instanceof ArrayType days
        && days.elementType().equals(DataTypes.DateType)) {
      return new ArrayContains(
          Exprs.cast(uncoerced(contains.left()), contains.left().dataType(), ZoneOffset.UTC),
          contains.right());
    }
    return compares ? node.withNewChildren(Scala.seq(aligned(Scala.list(node.children())))) : node;
  }

  /** Values that are compared with each other, as instants if one is {@code _PARTITIONTIME}. */
  private List<Expression> aligned(List<Expression> sides) {
    if (sides.stream().anyMatch(this::isPartitionTime)) {
      List<Expression> instants = sides.stream().map(UtcDates::instant).toList();
      return instants.stream().allMatch(side -> side.dataType().equals(DataTypes.TimestampType))
          ? instants
          : sides;
    }
    boolean areTuples =
        sides.stream().allMatch(side -> uncoerced(side) instanceof CreateNamedStruct);
    return areTuples
            && sides.stream()
                .anyMatch(side -> uncoerced(side).children().exists(this::isPartitionTime))
        ? alignedTuples(sides)
        : sides;
  }

  /** Coercion casts each tuple whole, so the casts stay and the dates inside become instants. */
  private List<Expression> alignedTuples(List<Expression> sides) {
    List<List<Expression>> tuples =
        sides.stream().map(side -> Scala.<Expression>list(uncoerced(side).children())).toList();
    for (int field = 0; field < tuples.get(0).size(); field++) {
      int position = field;
      List<Expression> values = aligned(tuples.stream().map(tuple -> tuple.get(position)).toList());
      IntStream.range(0, tuples.size()).forEach(i -> tuples.get(i).set(position, values.get(i)));
    }
    List<Expression> cast = new ArrayList<>();
    for (Expression side : sides) {
      Expression tuple = new CreateNamedStruct(Scala.seq(tuples.get(cast.size())));
      cast.add(Exprs.cast(tuple, side.dataType(), sessionZone()));
    }
    return cast;
  }

  /** Coercion casts a subquery's columns in a projection on top of it. */
  private Expression withInstants(InSubquery in) {
    LogicalPlan query = in.query().plan();
    List<Expression> values = Scala.list(in.values());
    List<NamedExpression> columns =
        query instanceof Project casts
            ? Scala.list(casts.projectList())
            : Scala.list(query.output());
    for (int i = 0; i < values.size(); i++) {
      NamedExpression column = columns.get(i);
      Expression selected = column instanceof Alias alias ? alias.child() : (Expression) column;
      List<Expression> pair = aligned(List.of(values.get(i), selected));
      values.set(i, pair.get(0));
      if (column instanceof Alias alias && !alias.child().equals(pair.get(1))) {
        columns.set(i, Exprs.alias(pair.get(1), alias.name(), alias.exprId(), alias.metadata()));
      }
    }
    return new InSubquery(
        Scala.seq(values),
        query instanceof Project casts
            ? in.query().withNewPlan(new Project(Scala.seq(columns), casts.child()))
            : in.query());
  }

  private static boolean isChoice(Expression node) {
    return node instanceof Coalesce || node instanceof Greatest || node instanceof Least;
  }

  /** Holds for {@code _PARTITIONTIME}, and for what picks one of its values. */
  public boolean isPartitionTime(Expression side) {
    Expression value = uncoerced(side);
    if (value instanceof OuterReference outer) {
      return partitionTimes.contains(outer.exprId());
    } else if (value instanceof ScalarSubquery query) {
      return isPartitionTime(query.plan().output().head());
    } else if (isChoice(value)) {
      return value.children().exists(this::isPartitionTime);
    } else if (PICKS_ITS_FIRST_ARGUMENT.contains(value.nodeName())) {
      return isPartitionTime(value.children().head());
    }
    return value instanceof Attribute attribute && partitionTimes.contains(attribute.exprId());
  }

  private static ZoneId sessionZone() {
    return Snapshots.sessionZone(SparkSession.active());
  }

  /** One side of a comparison as a TIMESTAMP, if it is a time or a string. */
  public static Expression instant(Expression side) {
    Expression value = uncoerced(side);
    if (value.dataType().equals(DataTypes.DateType)) {
      return PseudoColumns.utcMidnight(value);
    }
    if (value.dataType() instanceof StringType && value.deterministic()) {

      Expression withTime =
          side.dataType().equals(DataTypes.TimestampType)
              ? side
              : Exprs.cast(value, DataTypes.TimestampType, sessionZone());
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
