package io.deltalayout.spark.internal.sql;

import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The grammar of one of our statements. */
public interface Syntax {
  /**
   * Reads a statement from its first token. Return empty while it could still be someone else's;
   * once its keywords have shown it to be ours, fail through {@code tokens}.
   */
  Optional<LogicalPlan> parse(Tokens tokens);
}
