package io.deltalayout.log;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A table's retained commits. */
@FunctionalInterface
public interface History {
  /** The newest commit that passes the test. Older ones may stay unread. */
  Optional<LogEntry> latest(Predicate<LogEntry> test);

  static History of(List<LogEntry> commits) {
    return test -> commits.stream().filter(test).max(Comparator.comparingLong(LogEntry::version));
  }
}
