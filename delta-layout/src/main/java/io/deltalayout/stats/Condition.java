package io.deltalayout.stats;

import io.deltalayout.table.TableColumn;
import io.deltalayout.table.Value;
import java.util.List;

/** A condition on rows, with SQL's three truth values, in the terms that statistics can judge. */
public sealed interface Condition {
  /** What cannot be restated in these terms. Nothing is ever proved of it. */
  record Opaque() implements Condition {}

  record NullTest(TableColumn column) implements Condition {}

  /** Holds where the column's value lies on a side of {@code limit} whose flag is set. */
  record Compared(TableColumn column, Value limit, boolean below, boolean equal, boolean above)
      implements Condition {}

  record Negated(Condition condition) implements Condition {}

  /** AND. With no parts it is true. */
  record AllOf(List<Condition> parts) implements Condition {}

  /** OR. With no parts it is false. */
  record AnyOf(List<Condition> parts) implements Condition {}

  /**
   * A comparison of a column with a value.
   *
   * @param operator one of {@code < <= = >= >}, with the column on its left
   */
  static Condition compare(TableColumn column, String operator, Value limit) {
    return new Compared(
        column, limit, operator.contains("<"), operator.contains("="), operator.contains(">"));
  }
}
