package io.deltalayout.advisor.workload;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** As much of a filter as decides which files are read. */
public sealed interface Criterion {

  record All(List<Criterion> parts) implements Criterion {
    static final All TRUE = new All(List.of());
  }

  record Any(List<Criterion> parts) implements Criterion {}

  /**
   * A column compared with a constant.
   *
   * @param column its dotted parts, which may start with a table's name or alias
   * @param byDay whether the column was cast to a date
   * @param constant empty for a parameter, whose value is not known
   */
  record Comparison(
      List<String> column, boolean byDay, Operator operator, Optional<String> constant)
      implements Criterion {}

  /** A condition that is taken to skip no file. */
  record Other(String text) implements Criterion {}

  enum Operator {
    LESS,
    AT_MOST,
    EQUAL,
    AT_LEAST,
    GREATER;

    Operator mirrored() {
      return switch (this) {
        case LESS -> GREATER;
        case AT_MOST -> AT_LEAST;
        case EQUAL -> EQUAL;
        case AT_LEAST -> AT_MOST;
        case GREATER -> LESS;
      };
    }
  }

  default <C extends Criterion> Stream<C> leaves(Class<C> kind) {
    return leaves().filter(kind::isInstance).map(kind::cast);
  }

  private Stream<Criterion> leaves() {
    if (this instanceof All all) {
      return all.parts().stream().flatMap(Criterion::leaves);
    }
    return this instanceof Any any
        ? any.parts().stream().flatMap(Criterion::leaves)
        : Stream.of(this);
  }
}
