package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.TimeRange;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Files that the planner moves as one, and the time that they cover. Equal only to itself. */
final class Stretch {
  /** By their ends, because late rows pull only a file's start away from its place. */
  static final Comparator<Stretch> TIME_ORDER =
      Comparator.<Stretch>comparingLong(stretch -> stretch.range.max())
          .thenComparingLong(stretch -> stretch.range.min());

  static final Comparator<Stretch> BY_START = Comparator.comparingLong(s -> s.range.min());

  private final List<DataFile> files;
  private final TimeRange range;
  private final long bytes;

  Stretch(List<DataFile> files, TimeRange range) {
    this.files = files;
    this.range = range;
    this.bytes =
        files.size() == 1
            ? FileSizes.liveBytes(files.get(0))
            : files.stream().mapToLong(FileSizes::liveBytes).sum();
  }

  static Stretch join(List<Stretch> parts) {
    List<DataFile> files = new ArrayList<>();
    TimeRange range = parts.get(0).range;
    for (Stretch part : parts) {
      files.addAll(part.files);
      range = range.span(part.range);
    }
    return new Stretch(files, range);
  }

  /** Joins each stretch, in order of their starts, to the run before it if it is linked. */
  static List<Stretch> runs(Collection<Stretch> stretches, Link joins) {
    List<Stretch> sorted = stretches.stream().sorted(BY_START).toList();
    List<Stretch> runs = new ArrayList<>();
    int end = 0;
    while (end < sorted.size()) {
      int start = end;
      TimeRange range = sorted.get(start).range;
      long bytes = 0;
      do {
        range = range.span(sorted.get(end).range);
        bytes += sorted.get(end++).bytes;
      } while (end < sorted.size() && joins.test(range, bytes, sorted.get(end).range));
      runs.add(join(sorted.subList(start, end)));
    }
    return runs;
  }

  interface Link {
    boolean test(TimeRange run, long runBytes, TimeRange next);
  }

  static long bytes(Collection<Stretch> stretches) {
    return stretches.stream().mapToLong(stretch -> stretch.bytes).sum();
  }

  /** Without deleted rows. */
  long bytes() {
    return bytes;
  }

  List<DataFile> files() {
    return files;
  }

  TimeRange range() {
    return range;
  }
}
