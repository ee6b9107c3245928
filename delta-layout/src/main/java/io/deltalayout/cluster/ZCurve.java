package io.deltalayout.cluster;

import io.deltalayout.parquet.RowOrder;
import java.io.Serializable;
import java.util.List;

/**
 * A Z-order on ranks. Space is halved at a column's median, then each half at the next column's,
 * and so on, and the curve visits the resulting cells in order. Taking each median within its own
 * cell keeps cells equal under skew and correlation, and every file is a box of whole cells.
 */
public final class ZCurve implements RowOrder.Cells, Serializable {
  private static final long serialVersionUID = 1L;

  /** A negative reference to a node is the complement of a cell's number. */
  record Cut(int column, long firstOfUpper, int lower, int upper) implements Serializable {}

  private final Cut[] cuts;
  private final int root;
  private final List<RowOrder.Start> starts;

  ZCurve(List<Cut> cuts, int root, List<RowOrder.Start> starts) {
    this.cuts = cuts.toArray(Cut[]::new);
    this.root = root;
    this.starts = List.copyOf(starts);
  }

  @Override
  public List<RowOrder.Start> starts() {
    return starts;
  }

  @Override
  public int cellOf(long[][] keys, int row) {
    int node = root;
    while (node >= 0) {
      Cut cut = cuts[node];
      node = keys[cut.column][row] < cut.firstOfUpper ? cut.lower : cut.upper;
    }
    return ~node;
  }
}
