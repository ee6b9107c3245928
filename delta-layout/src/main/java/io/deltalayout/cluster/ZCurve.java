package io.deltalayout.cluster;

import io.deltalayout.parquet.RowOrder;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A Z-order on ranks. Space is halved at a column's median, then each half at the next column's,
 * and so on, and the curve visits the resulting cells in order. Taking each median within its own
 * cell keeps cells equal under skew and correlation, and every file is a box of whole cells.
 */
public final class ZCurve implements RowOrder.Cells, Serializable {
  private static final long serialVersionUID = 1L;
  private static final int BLOCK_ROWS = 512;

  /** A negative reference to a node is the complement of a cell's number. */
  record Cut(int column, long firstOfUpper, int lower, int upper) {}

  private final int[] columns;
  private final long[] firstOfUpper;
  private final int[] lowerThenUpper;
  private final int root;
  private final List<RowOrder.Start> starts;

  ZCurve(List<Cut> cuts, int root, List<RowOrder.Start> starts) {
    this.columns = cuts.stream().mapToInt(Cut::column).toArray();
    this.firstOfUpper = cuts.stream().mapToLong(Cut::firstOfUpper).toArray();
    this.lowerThenUpper =
        cuts.stream().flatMapToInt(cut -> IntStream.of(cut.lower, cut.upper)).toArray();
    this.root = root;
    this.starts = List.copyOf(starts);
  }

  @Override
  public List<RowOrder.Start> starts() {
    return starts;
  }

  @Override
  public int[] cellsOf(long[][] keys, int rows) {
    int[] nodes = new int[rows];
    Arrays.fill(nodes, root);
    for (int from = 0; from < rows; from += BLOCK_ROWS) {
      descend(keys, nodes, from, from + Math.min(BLOCK_ROWS, rows - from));
    }
    Arrays.setAll(nodes, row -> ~nodes[row]);
    return nodes;
  }

  /** Moves many rows a level at a time, since each step of one row waits for the step before. */
  private void descend(long[][] keys, int[] nodes, int from, int to) {
    for (boolean moved = true; moved; ) {
      moved = false;
      for (int row = from; row < to; row++) {
        int node = nodes[row];
        if (node >= 0) {
          // An index and not a branch, which would be mispredicted half the time.
          long key = keys[columns[node]][row];
          nodes[row] = lowerThenUpper[2 * node + 1 - isLess(key, firstOfUpper[node])];
          moved = true;
        }
      }
    }
  }

  /** 1 or 0: the sign of the difference, corrected where it overflows. */
  private static int isLess(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> 63);
  }
}
