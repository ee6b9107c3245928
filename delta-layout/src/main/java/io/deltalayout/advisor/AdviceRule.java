package io.deltalayout.advisor;

import java.util.Map;
import java.util.Optional;

/** One check of a table's layout. */
public interface AdviceRule {
  String name();

  Optional<Problem> check(Assessment facts);

  /** What a rule found, before the fixes of all rules are made to agree. */
  record Problem(Severity severity, String message, Map<String, Number> evidence, Remedy remedy) {}

  /** The kind of fix that a problem needs. {@link Recommendation} picks one statement for each. */
  enum Remedy {
    NONE,
    REPARTITION,
    COLLECT_STATISTICS,
    COMPACT,
    RESTORE_ORDER
  }
}
