package io.deltalayout.spark.internal.sql;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** What one capability adds to a Spark session. */
public interface Feature {
  default List<Syntax> statements() {
    return List.of();
  }

  default List<TableFunction> tableFunctions() {
    return List.of();
  }

  /** What {@code DRY RUN} runs for a plan, not yet analyzed, that Spark or Delta parsed. */
  default Optional<Statement> dryRun(LogicalPlan parsed) {
    return Optional.empty();
  }

  /** Within each phase these run before Delta's rules. */
  default void injectRules(SparkSessionExtensions extensions) {}
}
