package io.deltalayout.log;

import java.util.Map;

/**
 * What a commit says of itself, as {@code DESCRIBE HISTORY} shows it.
 *
 * @param operation empty if the writer recorded none
 */
public record LogEntry(long version, String operation, Map<String, String> parameters) {
  public LogEntry {
    parameters = Map.copyOf(parameters);
  }

  public String parameter(String name) {
    return parameters.getOrDefault(name, "");
  }
}
