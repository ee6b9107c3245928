package io.deltalayout.cluster;

import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.FileStats;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the column that follows ingestion order, from the statistics of a table's files. */
public final class TimeColumn {
  /** Two files that follow each other score 0.5, many score nearly 1, and shuffled ones 0. */
  private static final double MIN_PROGRESS = 0.4;

  /** The greatest of this many unordered values is near the column's maximum in every file. */
  private static final int ROWS_THAT_RULE_OUT_CHANCE = 64;

  private static final int MAX_FILES_READ = 4096;

  private TimeColumn() {}

  /** The column that {@code layout.timeColumn} names, or else the one that the files show. */
  public static Optional<TableColumn> of(TableState table, List<DataFile> files) {
    return declared(table).or(() -> detect(table.dataColumns(), files));
  }

  /** Empty too if the property names no data column that {@link #canBe} one. */
  public static Optional<TableColumn> declared(TableState table) {
    return table
        .get(LayoutProperty.TIME_COLUMN)
        .flatMap(table.schema()::find)
        .filter(column -> canBe(column) && table.dataColumns().contains(column));
  }

  /** A rising id serves as well as a time, but is never detected. */
  static boolean canBe(TableColumn column) {
    return column.type().isTime() || column.type() == ColumnKind.INTEGER;
  }

  /** The date or timestamp among {@code columns} that best follows ingestion order, if any does. */
  public static Optional<TableColumn> detect(List<TableColumn> columns, List<DataFile> files) {
    List<TableColumn> times = columns.stream().filter(column -> column.type().isTime()).toList();
    for (TableColumn time : times) {
      if (files.stream().anyMatch(FileTags.slicedBy(time))) {
        return Optional.of(time);
      }
    }
    if (times.isEmpty()) {
      return Optional.empty();
    }
    StatsReader reader = new StatsReader(times);
    // A Z-order narrows any column that it is given, which says nothing of ingestion. So each
    // generation counts as one arrival.
    Map<String, List<FileStats>> arrivals = new LinkedHashMap<>();
    for (DataFile file : evenSample(files)) {
      arrivals
          .computeIfAbsent(FileTags.generation(file).orElse(file.path()), key -> new ArrayList<>())
          .add(reader.read(file));
    }
    Optional<TableColumn> best = Optional.empty();
    double bestProgress = MIN_PROGRESS;
    for (int i = 0; i < times.size(); i++) {
      double progress = progress(arrivals.values(), i);
      // The margin keeps to the first of several columns that run side by side.
      if (progress > bestProgress + (best.isPresent() ? 0.05 : 0)) {
        best = Optional.of(times.get(i));
        bestProgress = progress;
      }
    }
    return best;
  }

  private static List<DataFile> evenSample(List<DataFile> files) {
    int stride = files.size() / MAX_FILES_READ + 1;
    return IntStream.iterate(0, i -> i < files.size(), i -> i + stride)
        .mapToObj(files::get)
        .sorted(FileTags.INGESTION_ORDER)
        .toList();
  }

  /** How much of the column's span the files' maxima cover. Late rows move only the minima. */
  private static double progress(Collection<List<FileStats>> arrivals, int column) {
    List<TimeRange> ranges = new ArrayList<>();
    int large = 0;
    for (List<FileStats> arrival : arrivals) {
      arrival.stream()
          .flatMap(stats -> TimeRange.of(stats.columns().get(column)).stream())
          .reduce(TimeRange::span)
          .ifPresent(ranges::add);
      FileStats first = arrival.get(0);
      long values = first.rows().orElse(0) - first.columns().get(column).nulls().orElse(0);
      large += values >= ROWS_THAT_RULE_OUT_CHANCE ? 1 : 0;
    }
    if (ranges.size() < Math.max(2, arrivals.size() / 2)
        || (2 * large < ranges.size() && !mostlyRises(ranges))) {
      return 0;
    }
    long[] minima = ranges.stream().mapToLong(TimeRange::min).sorted().toArray();
    long[] maxima = ranges.stream().mapToLong(TimeRange::max).sorted().toArray();
    int outliers = ranges.size() / 10;
    long latest = maxima[maxima.length - 1 - outliers];
    double span = new TimeRange(minima[outliers], latest).width();
    return span <= 0 ? 0 : new TimeRange(maxima[outliers], latest).width() / span;
  }

  /** Compares files far apart, because those of one write finish in any order. */
  private static boolean mostlyRises(List<TimeRange> ranges) {
    int lag = Math.max(1, ranges.size() / 3);
    long rises =
        IntStream.range(lag, ranges.size())
            .filter(i -> ranges.get(i - lag).max() <= ranges.get(i).max())
            .count();
    return (double) rises >= 0.8 * (ranges.size() - lag);
  }
}
