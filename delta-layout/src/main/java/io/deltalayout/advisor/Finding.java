package io.deltalayout.advisor;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What one rule found.
 *
 * @param evidence the figures behind the message, by name
 * @param fix one SQL statement, which is a step of the table's recommendation
 */
public record Finding(
    String rule,
    Severity severity,
    String message,
    Map<String, Number> evidence,
    Optional<String> fix) {
  public Finding {
    evidence = Collections.unmodifiableMap(new TreeMap<>(evidence));
  }
}
