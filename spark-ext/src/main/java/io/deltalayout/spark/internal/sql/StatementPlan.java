package io.deltalayout.spark.internal.sql;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.OpaquePlan;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.Parameter;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.types.StructType;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/** The plan node that runs one of our statements. */
public final class StatementPlan extends OpaquePlan implements RunnableCommand {
  private final String name;
  private final List<Attribute> output;
  private final Function<SparkSession, List<Row>> action;

  /** All that Catalyst sees of the statement, so that it binds them and resolves nothing else. */
  private final List<Expression> markers = new ArrayList<>();

  private Function<UnaryOperator<Expression>, StatementPlan> rebuild = change -> this;

  /** The name is what EXPLAIN shows. */
  public StatementPlan(String name, StructType schema, Function<SparkSession, List<Row>> action) {
    this.name = name;
    this.output = Plans.attributes(schema);
    this.action = action;
  }

  /** For a statement with no result. */
  public static StatementPlan doing(String name, Consumer<SparkSession> action) {
    return new StatementPlan(
        name,
        new StructType(),
        spark -> {
          action.accept(spark);
          return List.of();
        });
  }

  /**
   * For a statement that may hold parameter markers.
   *
   * @param build makes it with each of its parsed expressions changed
   */
  public static StatementPlan withMarkers(
      Function<UnaryOperator<Expression>, StatementPlan> build) {
    List<Expression> found = new ArrayList<>();
    StatementPlan plan =
        build.apply(
            ofMarkers(
                marker -> {
                  found.add(marker);
                  return marker;
                }));
    plan.markers.addAll(found);
    plan.rebuild =
        bind -> withMarkers(change -> build.apply(root -> change.apply(bind.apply(root))));
    return plan;
  }

  private static UnaryOperator<Expression> ofMarkers(UnaryOperator<Expression> change) {
    return root ->
        Exprs.replace(root, node -> node instanceof Parameter ? change.apply(node) : node);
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
        : rebuild.apply(ofMarkers(marker -> (Expression) values[markers.indexOf(marker)]));
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(output);
  }

  @Override
  public Seq<Row> run(SparkSession spark) {
    return Scala.seq(action.apply(spark));
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.COMMAND());
  }

  /** Scala's initializer for the trait's field, which {@link #nodePatterns} stands in for. */
  @Override
  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> unused) {}

  @Override
  public String nodeName() {
    return name;
  }
}
