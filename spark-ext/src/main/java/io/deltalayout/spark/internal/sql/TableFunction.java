package io.deltalayout.spark.internal.sql;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.TableRef;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Tuple3;

/**
 * A {@code layout_...('table', ...)} function, whose arguments are all strings.
 *
 * @param columns of its result, as in CREATE TABLE
 * @param optionalArguments how many may follow the table's name
 */
public record TableFunction(
    String name,
    String columns,
    int optionalArguments,
    BiFunction<TableRef, List<String>, Stream<Row>> rows) {
  public void injectInto(SparkSessionExtensions extensions) {
    extensions.injectTableFunction(
        new Tuple3<>(
            FunctionIdentifier.apply(name),
            new ExpressionInfo(getClass().getName(), name),
            arguments -> call(Scala.list(arguments))));
  }

  /** Answers a call with the table as it is when the query is analyzed. */
  private LogicalPlan call(List<Expression> arguments) {
    List<String> texts =
        arguments.stream()
            .filter(Expression::foldable)
            .map(argument -> argument.eval(null))
            .filter(UTF8String.class::isInstance)
            .map(Object::toString)
            .toList();
    if (texts.isEmpty()
        || texts.size() < arguments.size()
        || texts.size() > 1 + optionalArguments) {
      throw LayoutException.of(
          "%1$s takes a table's name%2$s in quotes, as in %1$s('events').",
          name, optionalArguments == 0 ? "" : " and optionally its columns,");
    }
    Stream<Row> result =
        rows.apply(
            TableRef.named(SparkSession.active(), texts.get(0)), texts.subList(1, texts.size()));
    return LocalRelation.fromExternalRows(
        Scala.seq(Plans.attributes(StructType.fromDDL(columns))), Scala.seq(result.toList()));
  }

  /** A row of a result, with NULL for an empty optional and an enum by its name in lower case. */
  public static Row row(@Nullable Object... values) {
    return RowFactory.create(Stream.of(values).map(TableFunction::cell).toArray());
  }

  private static @Nullable Object cell(@Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return cell(optional.orElse(null));
    } else if (value instanceof OptionalLong number) {
      return number.isPresent() ? number.getAsLong() : null;
    }
    return value instanceof Enum<?> constant ? constant.name().toLowerCase(Locale.ROOT) : value;
  }
}
