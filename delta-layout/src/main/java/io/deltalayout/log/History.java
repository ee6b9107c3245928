package io.deltalayout.log;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A table's retained commits. */
@FunctionalInterface
public interface History {
  /** The newest commit that passes the test. Older ones may stay unread. */
  Optional<Commit> latest(Predicate<Commit> test);

  static History of(List<Commit> commits) {
    return test -> commits.stream().filter(test).max(Comparator.comparingLong(Commit::version));
  }
}
