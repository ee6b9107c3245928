package io.deltalayout.spark.internal.sql;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.TableRef;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A {@code layout_...('table', ...)} function, whose arguments are all strings. */
public interface TableFunction {
  String name();

  StructType schema();

  /** How many arguments may follow the table's name. */
  default int optionalArguments() {
    return 0;
  }

  List<Row> rows(TableRef table, List<String> arguments);

  /** Answers a call with the table as it is when the query is analyzed. */
  default LogicalPlan call(SparkSession spark, List<Expression> arguments) {
    if (arguments.isEmpty() || arguments.size() > 1 + optionalArguments()) {
      throw wrongCall();
    }
    List<String> texts = arguments.stream().map(this::text).toList();
    List<Row> rows = rows(TableRef.named(spark, texts.get(0)), texts.subList(1, texts.size()));
    return LocalRelation.fromExternalRows(Scala.seq(Plans.attributes(schema())), Scala.seq(rows));
  }

  private String text(Expression argument) {
    if (argument.foldable() && argument.eval(null) instanceof UTF8String text) {
      return text.toString();
    }
    throw wrongCall();
  }

  private LayoutException wrongCall() {
    return new LayoutException(
        "%1$s takes a table's name%2$s in quotes, as in %1$s('events')."
            .formatted(name(), optionalArguments() == 0 ? "" : " and optionally its columns,"));
  }
}
