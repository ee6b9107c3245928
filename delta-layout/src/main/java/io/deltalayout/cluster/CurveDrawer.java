package io.deltalayout.cluster;

import io.deltalayout.parquet.RowOrder.Start;
import io.deltalayout.parquet.Shape;
import io.deltalayout.parquet.SortKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * Cuts a sample into the cells of a {@link ZCurve}: by time into slices, by the other columns into
 * files, and within a file by time again and then by the others into row groups and pages.
 */
final class CurveDrawer {
  private static final int TIME = 0;

  /** A cut in time may move by this share of a piece to meet a calendar boundary. */
  private static final double SNAP = 0.12;

  /** Where many rows share a value, a cut beside them must still leave this share of a piece. */
  private static final double MIN_PIECE = 0.25;

  private static final int MIN_SAMPLES_IN_A_CELL = 4;

  /**
   * Some of the sample's rows.
   *
   * @param start what the first of its cells starts
   * @param shares for each column, the share of the ranks that the cuts so far have left it
   */
  @SuppressWarnings("ArrayRecordComponent") // Boxes are never compared.
  private record Box(int[] rows, Start start, double[] shares) {}

  private final CurveSpec spec;
  private final long[][] sample;
  private final Shape shape;
  private final double samplesPerRow;
  private final TimeScale scale;
  private final List<Integer> allColumns;
  private final List<Integer> otherColumns;
  private final List<ZCurve.Cut> cuts = new ArrayList<>();
  private final List<Start> starts = new ArrayList<>();

  CurveDrawer(CurveSpec spec, long[][] sample, long rows) {
    this.spec = spec;
    this.sample = sample;
    this.shape = spec.shape(rows);
    this.samplesPerRow = sample.length == 0 ? 0 : (double) sample[0].length / (double) rows;
    this.scale = spec.timed() ? TimeScale.of(spec.keys().get(TIME)) : TimeScale.NUMBERS;
    this.allColumns = IntStream.range(0, sample.length).boxed().toList();
    this.otherColumns =
        spec.timed() && sample.length > 1 ? allColumns.subList(1, sample.length) : allColumns;
  }

  ZCurve draw() {
    double[] whole = new double[sample.length];
    Arrays.fill(whole, 1);
    Box all =
        new Box(
            IntStream.range(0, sample.length == 0 ? 0 : sample[0].length).toArray(),
            Start.FILE,
            whole);
    Long late = spec.lateBefore();
    int root =
        late == null ? slices(all) : cut(all, TIME, late, Start.FILE, this::slices, this::slices);
    return new ZCurve(cuts, root, starts);
  }

  private int slices(Box box) {
    double slice = samples(shape.fileRows() * spec.filesPerSlice());
    // The planner's own slices hold up to one and a half times the ideal.
    return spec.timed() && spec.filesPerSlice() > 1 && box.rows.length > 1.6 * slice
        ? divide(box, slice, List.of(TIME), Start.FILE, this::files)
        : files(box);
  }

  private int files(Box box) {
    double file = samples(shape.fileRows());
    // Time takes over where the others cannot divide the rows.
    ToIntFunction<Box> byTime =
        piece ->
            piece.rows.length > 1.5 * file
                ? divide(piece, evenPiece(piece, file), allColumns, Start.FILE, this::periods)
                : periods(piece);
    return divide(box, evenPiece(box, file), otherColumns, Start.FILE, byTime);
  }

  /** Cuts a file at every day or hour, since a few rows past midnight would widen a page. */
  private int periods(Box file) {
    long[] grid = {};
    double pages = file.rows.length / samples(shape.pageRows());
    if (spec.timed() && pages >= 4) {
      long[] times =
          Arrays.stream(sorted(file, TIME)).filter(time -> time != SortKeys.NULL).toArray();
      int outliers = times.length / 100;
      if (times.length > 0) {
        TimeRange bulk = new TimeRange(times[outliers], times[times.length - 1 - outliers]);
        grid = scale.grid(bulk, (int) Math.ceil(1.2 * Math.sqrt(pages)));
      }
    }
    return grid.length == 0 ? rowGroups(file, allColumns) : cutAtEach(file, grid, 0);
  }

  private int cutAtEach(Box box, long[] times, int next) {
    if (next == times.length) {
      return rowGroups(box, otherColumns);
    }
    ToIntFunction<Box> earlier = lower -> rowGroups(lower, otherColumns);
    ToIntFunction<Box> later = upper -> cutAtEach(upper, times, next + 1);
    return cut(box, TIME, times[next], Start.ROW_GROUP, earlier, later);
  }

  private int rowGroups(Box box, List<Integer> columns) {
    double page = samples(shape.pageRows());
    ToIntFunction<Box> pages =
        group -> divide(group, evenPiece(group, page), columns, Start.PAGE, this::cell);
    return divide(
        box, evenPiece(box, samples(shape.rowGroupRows())), columns, Start.ROW_GROUP, pages);
  }

  private int cell(Box box) {
    starts.add(box.start);
    return ~(starts.size() - 1);
  }

  private double samples(long rows) {
    return Math.max(Math.min(MIN_SAMPLES_IN_A_CELL, (double) rows), (double) rows * samplesPerRow);
  }

  /** The size of equal pieces that are no more than a little over {@code most}. */
  private static double evenPiece(Box box, double most) {
    return Math.max(1, box.rows.length / Math.max(1, Math.ceil(box.rows.length / most - 0.15)));
  }

  /** Halves the box until its parts are about {@code piece} large, by the least divided column. */
  private int divide(
      Box box, double piece, List<Integer> columns, Start start, ToIntFunction<Box> then) {
    long pieces = Math.round(box.rows.length / piece);
    if (pieces > 1) {
      int wanted = (int) (box.rows.length * (pieces / 2) / pieces);
      for (int column :
          columns.stream().sorted(Comparator.comparingDouble(c -> -box.shares[c])).toList()) {
        OptionalLong at =
            cutPoint(sorted(box, column), wanted, piece, spec.timed() && column == TIME);
        if (at.isPresent()) {
          ToIntFunction<Box> again = part -> divide(part, piece, columns, start, then);
          return cut(box, column, at.getAsLong(), start, again, again);
        }
      }
    }
    return then.applyAsInt(box);
  }

  /** The first key of the upper part, as near to position {@code wanted} as equal keys allow. */
  private OptionalLong cutPoint(long[] keys, int wanted, double piece, boolean isTime) {
    int below = wanted;
    int above = wanted;
    while (below > 0 && keys[below - 1] == keys[wanted]) {
      below--;
    }
    while (above < keys.length && keys[above] == keys[wanted]) {
      above++;
    }
    double least = Math.max(1, MIN_PIECE * piece);
    boolean belowFits = below >= least;
    boolean aboveFits = keys.length - above >= least;
    if (!belowFits && !aboveFits) {
      return OptionalLong.empty();
    }
    int at = belowFits && (!aboveFits || wanted - below <= above - wanted) ? below : above;
    if (!isTime) {
      return OptionalLong.of(keys[at]);
    }
    int leeway = (int) (SNAP * piece);
    long earliest = keys[Math.max(0, at - 1 - leeway)] + 1;
    long latest = keys[Math.min(keys.length - 1, at + leeway)];
    return OptionalLong.of(scale.roundest(new TimeRange(earliest, latest), keys[at]).time());
  }

  private int cut(
      Box box,
      int column,
      long at,
      Start start,
      ToIntFunction<Box> lower,
      ToIntFunction<Box> upper) {
    int below = lower.applyAsInt(part(box, column, key -> key < at, box.start));
    int above = upper.applyAsInt(part(box, column, key -> key >= at, start));
    cuts.add(new ZCurve.Cut(column, at, below, above));
    return cuts.size() - 1;
  }

  private Box part(Box box, int column, LongPredicate inside, Start start) {
    int[] rows = Arrays.stream(box.rows).filter(row -> inside.test(sample[column][row])).toArray();
    double[] shares = box.shares.clone();
    shares[column] *= (double) rows.length / Math.max(1, box.rows.length);
    return new Box(rows, start, shares);
  }

  private long[] sorted(Box box, int column) {
    long[] keys = Arrays.stream(box.rows).mapToLong(row -> sample[column][row]).toArray();
    Arrays.sort(keys);
    return keys;
  }
}
