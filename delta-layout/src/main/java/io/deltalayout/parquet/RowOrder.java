package io.deltalayout.parquet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The order of some files' rows in the new files, and where those are cut. */
public final class RowOrder {
  /** What starts with a cell of rows. */
  public enum Start {
    PAGE,
    ROW_GROUP,
    FILE
  }

  /** Puts each row into a cell, given each row's {@link SortKeys} for each of some columns. */
  public interface Cells {
    /** What each cell starts, in the cells' order. */
    List<Start> starts();

    int[] cellsOf(long[][] keys, int rows);
  }

  /** Draws cells from the keys of a sample of the rows, one array a column. */
  public interface Curve {
    long sampleRows(long rows);

    Cells draw(long[][] sample, long rows);
  }

  /** Cells are sized from a sample, so a file or row group may run over by this much. */
  static final double TOLERANCE = 1.6;

  private final int[] rows;
  private final Shape shape;
  private final List<List<List<Integer>>> files = new ArrayList<>();
  private final List<Integer> firstCells = new ArrayList<>();
  private int placed;
  private Start pending = Start.FILE;

  private RowOrder(int[] rows, Shape shape) {
    this.rows = rows;
    this.shape = shape;
  }

  /**
   * The rows of one cell keep their old order.
   *
   * @param positions the old position of each row that {@code cellOfRow} describes
   */
  static RowOrder of(List<Start> starts, int[] cellOfRow, int[] positions, Shape shape) {
    int rowCount = positions.length;

    int[] next = new int[starts.size() + 1];
    for (int row = 0; row < rowCount; row++) {

      next[cellOfRow[row] + 1]++;
    }
    RowOrder order = new RowOrder(new int[rowCount], shape);
    for (int cell = 0; cell < starts.size(); cell++) {
      order.addCell(starts.get(cell), next[cell + 1]);
      next[cell + 1] += next[cell];
      order.firstCells.addAll(
          Collections.nCopies(order.files.size() - order.firstCells.size(), cell));
    }
    for (int row = 0; row < rowCount; row++) {
      order.rows[next[cellOfRow[row]]++] = positions[row];
    }
    return order;
  }

  /** Leaves every row where it is, in one file with row groups of these sizes. */
  static RowOrder unchanged(List<Integer> rowGroups, Shape shape) {
    RowOrder order = new RowOrder(IntStream.range(0, (int) shape.fileRows()).toArray(), shape);
    order.files.add(new ArrayList<>());
    for (int rows : rowGroups) {
      int end = order.placed + rows;
      IntStream starts =
          IntStream.iterate(order.placed, row -> row < end, row -> row + shape.pageRows());
      last(order.files).add(IntStream.concat(starts, IntStream.of(end)).boxed().toList());
      order.placed = end;
    }
    return order;
  }

  /** The cell with which a file starts. */
  int firstCellOf(int file) {
    return firstCells.get(file);
  }

  /** For each new position, the row's old one. */
  int[] rows() {
    return rows;
  }

  /** For each file and row group: the positions where its pages start, and then its end. */
  List<List<int[]>> files() {
    return files.stream()
        .map(
            file ->
                file.stream().map(cuts -> cuts.stream().mapToInt(cut -> cut).toArray()).toList())
        .toList();
  }

  static int end(int[] cuts) {
    return cuts[cuts.length - 1];
  }

  /** Rows with equal keys share a cell however many they are, so a large one is cut by count. */
  private void addCell(Start start, int count) {
    pending = start.compareTo(pending) > 0 ? start : pending;
    int pages =
        count > TOLERANCE * shape.pageRows()
            ? (count - 1) / shape.pageRows() + 1
            : Math.min(count, 1);
    double fileLimit =
        (double) shape.fileRows() * (count > TOLERANCE * (double) shape.fileRows() ? 1 : TOLERANCE);
    int first = placed;
    for (int page = 1; page <= pages; page++) {
      addPage(first + (int) ((long) count * page / pages), fileLimit);
    }
  }

  private void addPage(int end, double fileLimit) {
    if (pending == Start.FILE || end - last(files).get(0).get(0) > fileLimit) {
      files.add(new ArrayList<>());
    }
    List<List<Integer>> file = last(files);
    if (file.isEmpty() || endsRowGroup(last(file).get(0), end)) {
      file.add(new ArrayList<>(List.of(placed)));
    }
    last(file).add(end);
    placed = end;
    pending = Start.PAGE;
  }

  private boolean endsRowGroup(int start, int nextPageEnd) {
    return (pending == Start.ROW_GROUP && placed - start >= shape.rowGroupRows() / 4)
        || nextPageEnd - start > TOLERANCE * shape.rowGroupRows();
  }

  private static <T> T last(List<T> items) {
    return items.get(items.size() - 1);
  }
}
