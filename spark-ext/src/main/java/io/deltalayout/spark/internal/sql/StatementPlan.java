package io.deltalayout.spark.internal.sql;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.OpaquePlan;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.Parameter;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.RunnableCommand;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/** The plan node that runs a {@link Statement}. */
public final class StatementPlan extends OpaquePlan implements RunnableCommand {
  private final Statement statement;
  private final List<Attribute> output;

  /** All that Catalyst sees of the statement, so that it binds them and resolves nothing else. */
  private final List<Expression> markers = new ArrayList<>();

  public StatementPlan(Statement statement) {
    this.statement = statement;
    this.output = Plans.attributes(statement.schema());
    Statement unused =
        withMarkers(
            marker -> {
              markers.add(marker);
              return marker;
            });
  }

  private Statement withMarkers(UnaryOperator<Expression> change) {
    return statement.mapExpressions(
        root -> Exprs.replace(root, node -> node instanceof Parameter ? change.apply(node) : node));
  }

  @Override
  public int productArity() {
    return markers.size();
  }

  @Override
  public Object productElement(int index) {
    return markers.get(index);
  }

  @Override
  public LogicalPlan makeCopy(Object[] values) {
    return markers.isEmpty()
        ? this
        : new StatementPlan(withMarkers(marker -> (Expression) values[markers.indexOf(marker)]));
  }

  public Statement statement() {
    return statement;
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(output);
  }

  @Override
  public Seq<Row> run(SparkSession spark) {
    return Scala.seq(statement.run(spark));
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Scala.seq(List.of(TreePattern.COMMAND()));
  }

  /** Scala's initializer for the trait's field, which {@link #nodePatterns} stands in for. */
  @Override
  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> unused) {}

  @Override
  public String nodeName() {
    return statement.getClass().getSimpleName();
  }
}
