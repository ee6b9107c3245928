package io.deltalayout.benchmarks;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Times work and prints it as rows of a Markdown table. */
final class Timing {
  static final int RUNS = Integer.getInteger("runs", 3);

  private Timing() {}

  /** The median in seconds, each run on a fresh, untimed {@code setUp}. Warm the JVM first. */
  static <T> double median(Supplier<T> setUp, Consumer<T> work) {
    double[] seconds = new double[RUNS];
    for (int run = 0; run < RUNS; run++) {
      T input = setUp.get();
      seconds[run] = seconds(() -> work.accept(input));
    }
    return median(seconds);
  }

  static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  static void heading(String title) {
    System.out.printf(
        Locale.ROOT,
        "%n### %s%n%n| Work | Peer | Peer's | Ours | Peer's / ours |%n|---|---|--:|--:|--:|%n",
        title);
  }

  static void report(String work, String peer, double peers, double ours, String unit) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %.2f %s | %.2f %s | %.2f |%n",
        work,
        peer,
        peers,
        unit,
        ours,
        unit,
        peers / ours);
  }
}
