package io.deltalayout.spark.commands;

import io.deltalayout.spark.delta.OpaquePlan;
import io.deltalayout.spark.delta.Plans;
import io.deltalayout.spark.delta.Scala;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.RunnableCommand;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/** The plan node that runs a {@link Statement}. */
public final class StatementPlan extends OpaquePlan implements RunnableCommand {
  private final Statement statement;
  private final List<Attribute> output;

  public StatementPlan(Statement statement) {
    this.statement = statement;
    this.output = Plans.attributes(statement.schema());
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
