package io.deltalayout.parquet;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Reads the key columns of some files, and finds their rows' order along a curve. */
record RowSorter(ParquetFiles files, Passes passes, Workspace workspace) {
  RowOrder order(List<FileSchema.Leaf> keyColumns, RowOrder.Curve curve, Shape shape) {
    int[] live = files.livePositions(workspace);
    int size = (int) curve.sampleRows(live.length);
    IntStream picks = new SplittableRandom(0).ints(size, 0, live.length);
    int[] sampled = size == live.length ? live : picks.sorted().map(i -> live[i]).toArray();
    int count = passes.toOrder();
    int[] cellOfRow = new int[live.length];
    RowOrder.Cells cells = null;
    for (int pass = 0; pass < count; pass++) {
      int from = (int) ((long) live.length * pass / count);
      int to = (int) ((long) live.length * (pass + 1) / count);
      // Every pass holds the sample, by which it gives text the same ranks as the others do.
      IntStream wanted = IntStream.concat(Arrays.stream(sampled), Arrays.stream(live, from, to));
      RowSubset held = count == 1 ? RowSubset.ALL : RowSubset.of((int) files.rows(), wanted);
      int[] sample = Arrays.stream(sampled).map(held::countBefore).toArray();
      long[][] keys =
          keyColumns.stream().map(column -> keys(column, held, sample)).toArray(long[][]::new);
      if (cells == null) {
        long[][] ofSample = Arrays.stream(keys).map(its -> at(sample, its)).toArray(long[][]::new);
        cells = curve.draw(ofSample, live.length);
      }
      for (long[] column : keys) {
        for (int i = from; i < to; i++) {
          column[i - from] = column[held.countBefore(live[i])];
        }
      }
      System.arraycopy(cells.cellsOf(keys, to - from), 0, cellOfRow, from, to - from);
    }
    return RowOrder.of(Objects.requireNonNull(cells).starts(), cellOfRow, live, shape);
  }

  private long[] keys(FileSchema.Leaf leaf, RowSubset held, int[] sample) {
    return ColumnDecoder.decode(files, leaf, held, passes.room(leaf, passes.toOrder()), workspace)
        .toSortKeys(sample);
  }

  private static long[] at(int[] rows, long[] keys) {
    return Arrays.stream(rows).mapToLong(row -> keys[row]).toArray();
  }
}
