package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.SqlText;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * {@code INSERT OVERWRITE t PARTITION (hours(ts), region)}, which dbt-spark writes and Spark cannot
 * parse. The transform is quoted to pass as a column's name, and checked once the table is known.
 */
public final class InsertTransformSyntax implements Syntax {
  @Override
  public Optional<LogicalPlan> parse(Tokens tokens) {
    if (!tokens.accept("INSERT", "OVERWRITE") && !tokens.accept("INSERT", "INTO")) {
      return Optional.empty();
    }
    tokens.accept("TABLE");
    if (tokens.acceptName().isEmpty() || !tokens.accept("PARTITION", "(")) {
      return Optional.empty();
    }
    String before = tokens.textSoFar();
    for (PartitionUnit unit : PartitionUnit.values()) {
      if (tokens.accept(unit.transform(), "(")) {
        String transform =
            unit.transform() + "(" + SqlText.identifier(String.join(".", tokens.name())) + ")";
        tokens.expect(")");
        return Optional.of(tokens.statementAfter(before + SqlText.identifier(transform)));
      }
    }
    return Optional.empty();
  }
}
