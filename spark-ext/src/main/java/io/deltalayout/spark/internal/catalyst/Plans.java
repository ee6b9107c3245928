package io.deltalayout.spark.internal.catalyst;

import io.deltalayout.table.SqlText;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Crosses between Spark's public API and Catalyst. */
public final class Plans {
  private Plans() {}

  public static Dataset<Row> dataFrame(SparkSession spark, LogicalPlan plan) {
    return SparkShim.dataFrame(spark, plan);
  }

  public static LogicalPlan analyze(SparkSession spark, LogicalPlan plan) {
    return spark.sessionState().executePlan(plan, CommandExecutionMode.SKIP()).analyzed();
  }

  public static Column column(Expression expression) {
    return SparkShim.column(expression);
  }

  /** A top-level column, whatever signs its name holds. */
  public static Column named(String name) {
    return functions.col(SqlText.identifier(name));
  }

  public static LogicalPlan analyzed(Dataset<?> rows) {
    return rows.queryExecution().analyzed();
  }

  public static List<Attribute> output(LogicalPlan plan) {
    return Scala.list(plan.output());
  }

  /** The files that a node scans, if Delta or Spark lists them with this kind of index. */
  public static <I> Optional<I> fileIndex(LogicalPlan node, Class<I> kind) {
    return node instanceof LogicalRelation scan && scan.relation() instanceof HadoopFsRelation files
        ? Optional.of(files.location()).filter(kind::isInstance).map(kind::cast)
        : Optional.empty();
  }

  public static Expression expression(Column column) {
    return SparkShim.expression(column);
  }

  /** From a value as a Row would hold it. */
  public static Literal literal(Object value) {
    return Literal$.MODULE$.apply(value);
  }

  public static Expression parseExpression(SparkSession spark, String sql) {
    return Scala.unchecked(() -> spark.sessionState().sqlParser().parseExpression(sql));
  }

  public static LogicalPlan parse(SparkSession spark, String sql) {
    return Scala.unchecked(() -> spark.sessionState().sqlParser().parsePlan(sql));
  }

  public static List<String> nameParts(SparkSession spark, String sqlName) {
    return Scala.list(
        Scala.unchecked(() -> spark.sessionState().sqlParser().parseMultipartIdentifier(sqlName)));
  }

  public static LogicalPlan emptyRelation(Collection<? extends Attribute> columns) {
    return LocalRelation.fromExternalRows(Scala.seq(columns), Scala.emptySeq());
  }

  public static List<Attribute> attributes(StructType schema) {
    return Scala.list(DataTypeUtils.toAttributes(schema));
  }
}
