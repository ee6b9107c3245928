package io.deltalayout.spark.internal.sql;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.ParserShim;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.VariableSubstitution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Parses our statements, and hands every other text to the next parser unchanged. */
public final class LayoutParser extends ParserShim {
  /** The grammar of some of our statements. */
  public interface Syntax {
    /**
     * Reads a statement from its first token. Return empty while it could still be someone else's;
     * once its keywords have shown it to be ours, fail through {@code tokens}.
     */
    Optional<LogicalPlan> parse(Tokens tokens);
  }

  private final List<Syntax> statements;

  public LayoutParser(ParserInterface next, List<Syntax> statements) {
    super(next);
    this.statements = List.copyOf(statements);
  }

  @Override
  public LogicalPlan parsePlan(String sql) throws ParseException {
    Tokens tokens = new Tokens(new VariableSubstitution().substitute(sql), this);
    for (Syntax statement : statements) {
      tokens.rewind();
      Optional<LogicalPlan> plan = statement.parse(tokens);
      if (plan.isPresent()) {
        tokens.expectEnd();
        return plan.get();
      }
    }
    tokens.rewind();
    if (tokens.at("DRY", "RUN")) {
      throw new LayoutException(
          "DRY RUN takes a query, COPY PARTITIONS, OPTIMIZE, or an ALTER TABLE that expires partitions or changes the partitioning.");
    }
    return next.parsePlan(sql);
  }

  @Override
  public LogicalPlan parseQuery(String sql) throws ParseException {
    return next.parseQuery(sql);
  }

  @Override
  public Expression parseExpression(String sql) throws ParseException {
    return next.parseExpression(sql);
  }

  @Override
  public TableIdentifier parseTableIdentifier(String sql) throws ParseException {
    return next.parseTableIdentifier(sql);
  }

  @Override
  public FunctionIdentifier parseFunctionIdentifier(String sql) throws ParseException {
    return next.parseFunctionIdentifier(sql);
  }

  @Override
  public Seq<String> parseMultipartIdentifier(String sql) throws ParseException {
    return next.parseMultipartIdentifier(sql);
  }

  @Override
  public StructType parseTableSchema(String sql) throws ParseException {
    return next.parseTableSchema(sql);
  }

  @Override
  public DataType parseDataType(String sql) throws ParseException {
    return next.parseDataType(sql);
  }
}
