package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** {@code ALTER TABLE t EXPIRE PARTITIONS} and {@code ALTER TABLE t DROP LAYOUT}. */
public final class AlterLayoutSyntax implements Syntax {
  @Override
  public Optional<LogicalPlan> parse(Tokens tokens) {
    Optional<List<String>> table =
        tokens.accept("ALTER", "TABLE") ? tokens.acceptName() : Optional.empty();
    if (table.isPresent() && tokens.accept("EXPIRE")) {
      tokens.expect("PARTITIONS");
      return Optional.of(new StatementPlan(new ExpireStatement(table.get(), false)));
    }
    if (table.isPresent() && tokens.accept("DROP", "LAYOUT")) {
      return Optional.of(new StatementPlan(new DropLayoutStatement(table.get())));
    }
    return Optional.empty();
  }
}
