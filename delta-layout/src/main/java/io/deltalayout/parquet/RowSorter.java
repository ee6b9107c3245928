package io.deltalayout.parquet;

import io.deltalayout.LayoutException;
import io.deltalayout.table.TableColumn;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** Reads the key columns of some files, and finds their rows' order along a curve. */
record RowSorter(ParquetFiles files, Passes passes, Workspace workspace) {
  RowOrder order(List<TableColumn> keyColumns, RowOrder.Curve curve, Shape shape) {
    int[] live = liveRows();
    int size = (int) curve.sampleRows(live.length);
    int[] sampled =
        size == live.length
            ? live
            : new SplittableRandom(0)
                .ints(size, 0, live.length)
                .sorted()
                .map(i -> live[i])
                .toArray();
    int count = passes.toOrder();
    int[] cellOfRow = new int[live.length];
    RowOrder.Cells cells = null;
    for (int pass = 0; pass < count; pass++) {
      int from = (int) ((long) live.length * pass / count);
      int to = (int) ((long) live.length * (pass + 1) / count);
      // Every pass holds the sample, by which it gives text the same ranks as the others do.
      RowSubset held =
          count == 1
              ? RowSubset.ALL
              : RowSubset.of(
                  (int) files.rows(),
                  IntStream.concat(Arrays.stream(sampled), Arrays.stream(live, from, to)));
      int[] sample = Arrays.stream(sampled).map(held::countBefore).toArray();
      long[][] keys =
          keyColumns.stream().map(column -> keys(column, held, sample)).toArray(long[][]::new);
      if (cells == null) {
        cells =
            curve.draw(
                Arrays.stream(keys).map(column -> at(sample, column)).toArray(long[][]::new),
                live.length);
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

  private long[] keys(TableColumn column, RowSubset held, int[] sample) {
    Optional<FileSchema.Leaf> leaf = files.schema().leafOf(column);
    if (leaf.isPresent()) {
      ColumnSize room = passes.room(leaf.get(), passes.toOrder());
      return ColumnDecoder.decode(files, leaf.get(), held, room, workspace).toSortKeys(sample);
    }
    long[] absent = new long[held.countBefore((int) files.rows())];
    Arrays.fill(absent, SortKeys.NULL);
    return absent;
  }

  private static long[] at(int[] rows, long[] keys) {
    return Arrays.stream(rows).mapToLong(row -> keys[row]).toArray();
  }

  /** The positions of the rows to keep, counted through all the files. */
  private int[] liveRows() {
    int[] live = new int[(int) files.liveRows()];
    int kept = 0;
    int start = 0;
    for (ParquetFiles.Source source : files.sources()) {
      LongPredicate deleted = workspace.deletedRows(source.entry());
      int rows = (int) source.rows();
      int expected = kept + rows - (int) source.entry().deletedRows();
      for (int row = 0; row < rows; row++) {
        if (!deleted.test(row) && kept++ < expected) {
          live[kept - 1] = start + row;
        }
      }
      if (kept != expected) {
        throw new LayoutException(
            "The deletion vector of %s does not hide the %s rows that the log says. Restore the table to a version before it was damaged."
                .formatted(source.file(), source.entry().deletedRows()));
      }
      start += rows;
    }
    return live;
  }
}
