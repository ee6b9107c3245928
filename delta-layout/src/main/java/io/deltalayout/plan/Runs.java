package io.deltalayout.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Cuts a list into runs of neighbours. */
public final class Runs {
  private Runs() {}

  /** An item that alone has too many bytes gets a run of its own. */
  public static <T> List<List<T>> of(
      List<T> items, ToLongFunction<T> bytesOf, long mostBytes, int mostItems) {
    List<List<T>> runs = new ArrayList<>();
    long bytes = 0;
    for (T item : items) {
      if (runs.isEmpty()
          || bytes + bytesOf.applyAsLong(item) > mostBytes
          || runs.get(runs.size() - 1).size() == mostItems) {
        runs.add(new ArrayList<>());
        bytes = 0;
      }
      runs.get(runs.size() - 1).add(item);
      bytes += bytesOf.applyAsLong(item);
    }
    return runs;
  }
}
