package io.deltalayout.spark.internal.inspect;

import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * {@code DRY RUN query}. A query is told by its first word, because Spark runs some statements,
 * such as CALL and EXECUTE IMMEDIATE, while it analyzes them.
 */
public final class DryRunQuerySyntax implements Syntax {
  private static final List<String> QUERY_STARTS =
      List.of("SELECT", "WITH", "FROM", "TABLE", "VALUES", "(");

  @Override
  public Optional<LogicalPlan> parse(Tokens tokens) {
    if (tokens.accept("DRY", "RUN") && QUERY_STARTS.stream().anyMatch(tokens::at)) {
      return Optional.of(new StatementPlan(new DryRunQuery(tokens.statement())));
    }
    return Optional.empty();
  }
}
