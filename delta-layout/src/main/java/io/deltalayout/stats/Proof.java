package io.deltalayout.stats;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.Value;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says what a file's statistics and partition values prove of a condition. It reads no row. */
public final class Proof {
  /** For which of a file's live rows the condition is true. */
  public enum Verdict {
    NO_ROW,
    EVERY_ROW,
    UNKNOWN
  }

  // The truth values that a condition may take in a file, as bits.
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int NULL = 4;

  private static final Value NAN = new Value.Real(Double.NaN);

  private Proof() {}

  /** Judges the files of a table. The condition's columns must be that table's. */
  public static Function<DataFile, Verdict> of(Condition condition, TableState table) {
    List<TableColumn> columns = columns(condition).distinct().toList();
    Function<DataFile, List<Bounds>> reader = Bounds.reader(table, columns);
    return file -> {
      List<Bounds> bounds = reader.apply(file);
      int possible = truths(condition, column -> bounds.get(columns.indexOf(column)));
      return (possible & TRUE) == 0
          ? Verdict.NO_ROW
          : possible == TRUE ? Verdict.EVERY_ROW : Verdict.UNKNOWN;
    };
  }

  private static Stream<TableColumn> columns(Condition condition) {
    if (condition instanceof Condition.AllOf all) {
      return all.parts().stream().flatMap(Proof::columns);
    } else if (condition instanceof Condition.AnyOf any) {
      return any.parts().stream().flatMap(Proof::columns);
    } else if (condition instanceof Condition.Negated not) {
      return columns(not.condition());
    } else if (condition instanceof Condition.Compared compared) {
      return Stream.of(compared.column());
    }
    return condition instanceof Condition.NullTest test ? Stream.of(test.column()) : Stream.empty();
  }

  private static int truths(Condition condition, Function<TableColumn, Bounds> boundsOf) {
    if (condition instanceof Condition.AllOf all) {
      return all.parts().stream().mapToInt(part -> truths(part, boundsOf)).reduce(TRUE, Proof::and);
    } else if (condition instanceof Condition.AnyOf any) {
      return not(
          any.parts().stream()
              .mapToInt(part -> not(truths(part, boundsOf)))
              .reduce(TRUE, Proof::and));
    } else if (condition instanceof Condition.Negated negated) {
      return not(truths(negated.condition(), boundsOf));
    } else if (condition instanceof Condition.Compared compared) {
      return truths(compared, boundsOf.apply(compared.column()));
    } else if (condition instanceof Condition.NullTest test) {
      Bounds bounds = boundsOf.apply(test.column());
      return when(bounds.mayHoldNull(), TRUE) | when(bounds.mayHoldValue(), FALSE);
    }
    return TRUE | FALSE | NULL;
  }

  private static int not(int truths) {
    return when((truths & FALSE) != 0, TRUE) | when((truths & TRUE) != 0, FALSE) | (truths & NULL);
  }

  private static int and(int left, int right) {
    boolean neitherNeedBeFalse = (left & ~FALSE) != 0 && (right & ~FALSE) != 0;
    return (left & right & TRUE)
        | ((left | right) & FALSE)
        | when(neitherNeedBeFalse, (left | right) & NULL);
  }

  private static int truths(Condition.Compared test, Bounds bounds) {
    int lowest = bounds.low().map(low -> low.compareTo(test.limit())).orElse(-1);
    int highest = bounds.high().map(high -> high.compareTo(test.limit())).orElse(1);
    int ofValues =
        when(lowest < 0, truth(test.below()))
            | when(lowest <= 0 && highest >= 0, truth(test.equal()))
            | when(highest > 0, truth(test.above()));
    if (bounds.mayHoldNaN()) {
      ofValues |= truth(NAN.compareTo(test.limit()) == 0 ? test.equal() : test.above());
    }
    return when(bounds.mayHoldValue(), ofValues) | when(bounds.mayHoldNull(), NULL);
  }

  private static int truth(boolean holds) {
    return holds ? TRUE : FALSE;
  }

  private static int when(boolean isPossible, int truths) {
    return isPossible ? truths : 0;
  }
}
