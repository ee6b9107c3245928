package io.deltalayout.spark.internal.sql;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;

/** One of our SQL statements, parsed. Spark runs it inside a {@link StatementPlan}. */
public interface Statement {
  StructType schema();

  List<Row> run(SparkSession spark);

  /** Changes each parsed expression that may hold a parameter marker. */
  default Statement mapExpressions(UnaryOperator<Expression> change) {
    return this;
  }

  /** A statement that may follow {@code DRY RUN}, which then shows its plan and changes nothing. */
  interface WithDryRun extends Statement {
    Statement dryRun();
  }
}
