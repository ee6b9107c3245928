package io.deltalayout.spark.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays generated statements on generated tables, with our extension and with Delta alone. For a
 * long run, pass {@code -Dtables=50 -Dstatements=40}, and {@code -DfirstTable=100} for other ones.
 */
class AgainstStockTest {
  private static final int STATEMENTS = Integer.getInteger("statements", 5);

  static IntStream seeds() {
    int first = Integer.getInteger("firstTable", 0);
    return IntStream.range(first, first + Integer.getInteger("tables", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agree(int seed) {
    Dice dice = new Dice(new Random(new SplittableRandom(seed).nextLong()));
    RandomTable table = new RandomTable(dice);
    RandomStatements statements = new RandomStatements(dice, table);
    CompletableFuture<Side> twin =
        CompletableFuture.supplyAsync(() -> new Side(Session.stock(), table));
    Side ours = new Side(Session.layout(), table);
    Side stock = twin.join();
    // The files of s hold little but their footers and dictionaries.
    long fileCost = Collections.max(ours.files("s").values());
    Map<String, Long> files = ours.files("t");
    double allowedGrowth = 1.1;

    for (int turn = 0; turn < STATEMENTS; turn++) {
      RandomStatements.Pair pair = statements.next();
      String filter = turn % 2 == 0 ? statements.condition("t") : "true";
      CompletableFuture<Side.Outcome> running =
          CompletableFuture.supplyAsync(() -> stock.play(pair.stock(), filter));
      Side.Outcome actual = ours.play(pair.ours(), filter);
      Side.Outcome expected = running.join();

      String what = "turn %s of %s: %s".formatted(turn, table, pair.ours());
      assertThat(failed(actual))
          .as("%s%n%s", what, (failed(actual) ? ours : stock).lastFailure())
          .isEqualTo(failed(expected));
      if (pair.isSameOperation()) {
        assertThat(actual.result()).as("result, %s", what).isEqualTo(expected.result());
        assertThat(actual.rowMetrics()).as("metrics, %s", what).isEqualTo(expected.rowMetrics());
      }
      assertSameRows(actual.filtered(), expected.filtered(), "rows, " + what);
      assertSameRows(actual.feed(), expected.feed(), "change feed, " + what);
      // Stock's Z-order leaves each file's rows as they arrived, which compresses better than ours.
      allowedGrowth = pair.ours().get(0).contains("ZORDER") ? 1.5 : allowedGrowth;
      // Stock has no statement that changes the partitioning, and ours must cut files for it.
      if (!pair.stock().isEmpty()) {
        assertNoDearer(files, actual.files(), expected.files(), allowedGrowth, fileCost, what);
      }
      files = actual.files();
    }
    assertSameRows(
        ours.rowsReadBy(stock), stock.rowsReadBy(ours), "rows read by the other side, " + table);
    ours.drop();
    stock.drop();
  }

  private static boolean failed(Side.Outcome outcome) {
    return outcome.result().equals(List.of("failed"));
  }

  /** Shows only where they part, since there are thousands. */
  private static void assertSameRows(List<String> actual, List<String> expected, String what) {
    int first = Math.max(0, Arrays.mismatch(actual.toArray(), expected.toArray()));
    assertThat(actual.stream().skip(first).limit(3).toList())
        .as(what)
        .isEqualTo(expected.stream().skip(first).limit(3).toList());
  }

  /**
   * We keep apart files that stock would join, so each one more may cost its footer. No statement
   * may more than double our files beyond stock's, as an update that leaves deletion vectors does.
   */
  private static void assertNoDearer(
      Map<String, Long> before,
      Map<String, Long> ours,
      Map<String, Long> stock,
      double growth,
      long fileCost,
      String what) {
    long allowed =
        Math.round((double) bytes(stock) * growth)
            + fileCost * Math.max(1, ours.size() - stock.size());
    assertThat(bytes(ours))
        .as("bytes of %s files beside %s, %s", ours.size(), stock.size(), what)
        .isLessThanOrEqualTo(allowed);
    assertThat(ours.size())
        .as("files, %s", what)
        .isLessThanOrEqualTo(2 * before.size() + stock.size());
  }

  private static long bytes(Map<String, Long> files) {
    return files.values().stream().mapToLong(Long::longValue).sum();
  }
}
