package io.deltalayout.spark.internal.copy;

import io.deltalayout.copy.CopyOptions;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * {@code COPY PARTITIONS FROM source [VERSION AS OF n] TO target [WHERE condition] [OPTIONS
 * (...)]}.
 */
public final class CopySyntax implements Syntax {
  @Override
  public Optional<LogicalPlan> parse(Tokens tokens) {
    if (!tokens.accept("COPY", "PARTITIONS")) {
      return Optional.empty();
    }
    tokens.expect("FROM");
    List<String> source = tokens.name();
    OptionalLong version =
        tokens.accept("VERSION", "AS", "OF")
            ? OptionalLong.of(tokens.wholeNumber())
            : OptionalLong.empty();
    tokens.expect("TO");
    List<String> target = tokens.name();
    Optional<Expression> where =
        tokens.accept("WHERE")
            ? Optional.of(tokens.expression(() -> tokens.at("OPTIONS", "(")))
            : Optional.empty();
    CopyOptions options = CopyOptions.parse(tokens.accept("OPTIONS") ? tokens.options() : Map.of());
    return Optional.of(
        new StatementPlan(new CopyStatement(source, version, target, where, options)));
  }
}
