package io.deltalayout.advisor.survey;

import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.FileStats;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartitioning;
import io.deltalayout.table.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where a column's values lie, in each sampled file and in the table. The log gives only a file's
 * bounds, so its bytes are taken to be spread evenly between them.
 */
public final class ColumnSpread {
  /** Each point stands for an equal share of the bytes; 2^17 give an hour of ten years its own. */
  public static final int POINTS = 1 << 17;

  private static final double GOLDEN_RATIO = 1.618033988749895;

  private final TableColumn column;
  private final Axis axis;
  private final List<SampledFile> sample;
  private final List<Optional<Span>> spans;
  private final Span extent;
  private final double[] points;

  private ColumnSpread(
      TableColumn column, Axis axis, List<SampledFile> sample, List<Optional<Span>> spans) {
    this.column = column;
    this.axis = axis;
    this.sample = sample;
    this.spans = spans;
    this.extent = spans.stream().flatMap(Optional::stream).reduce(Span.NONE, Span::union);
    this.points = scatter(sample, spans);
  }

  public static ColumnSpread of(Survey survey, TableColumn column) {
    int partitionColumn = survey.table().partitioning().columns().indexOf(column);
    return partitionColumn < 0
        ? fromStatistics(survey.sample(), column)
        : fromPartitionValues(survey.sample(), column, partitionColumn);
  }

  /** When the files arrived, as if that were the table's {@code _PARTITIONTIME}. */
  public static ColumnSpread ofArrival(Survey survey) {
    TableColumn column = TableColumn.of(TimePartitioning.PARTITION_TIME, ColumnKind.TIMESTAMP);
    Axis axis = Axis.of(column.type(), List.of());
    List<Optional<Span>> spans =
        survey.sample().stream()
            .map(sampled -> Optional.of(axis.cell(Survey.arrivedAtMillis(sampled.file()) * 1e3)))
            .toList();
    return new ColumnSpread(column, axis, survey.sample(), spans);
  }

  private static ColumnSpread fromStatistics(List<SampledFile> sample, TableColumn column) {
    StatsReader reader = new StatsReader(List.of(column));
    List<FileStats> stats = sample.stream().map(sampled -> reader.read(sampled.file())).toList();
    List<Value> bounds =
        stats.stream()
            .map(file -> file.columns().get(0))
            .flatMap(file -> Stream.concat(file.min().stream(), file.max().stream()))
            .toList();
    Axis axis = Axis.of(column.type(), bounds);
    return new ColumnSpread(
        column, axis, sample, stats.stream().map(file -> span(file, axis)).toList());
  }

  private static Optional<Span> span(FileStats file, Axis axis) {
    LoggedStats stats = file.columns().get(0);
    if (stats.hasBounds()) {
      double high = axis.cell(axis.position(stats.max().orElseThrow())).high();
      return Optional.of(new Span(axis.position(stats.min().orElseThrow()), high));
    }
    boolean allNull = file.rows().isPresent() && file.rows().equals(stats.nulls());
    return allNull ? Optional.of(Span.NONE) : Optional.empty();
  }

  private static ColumnSpread fromPartitionValues(
      List<SampledFile> sample, TableColumn column, int index) {
    List<Optional<String>> values =
        sample.stream()
            .map(sampled -> Optional.ofNullable(sampled.file().partition().values().get(index)))
            .toList();
    Axis axis =
        Axis.of(
            column.type(),
            values.stream().flatMap(Optional::stream).<Value>map(Value.Text::new).toList());
    List<Optional<Span>> spans = new ArrayList<>();
    for (Optional<String> value : values) {
      spans.add(
          value.isEmpty()
              ? Optional.of(Span.NONE)
              : axis.position(value.get()).stream().mapToObj(axis::cell).findFirst());
    }
    return new ColumnSpread(column, axis, sample, spans);
  }

  private static double[] scatter(List<SampledFile> sample, List<Optional<Span>> spans) {
    int[] usable =
        IntStream.range(0, sample.size())
            .filter(i -> spans.get(i).filter(Span::isFinite).isPresent())
            .toArray();
    double bytes = Arrays.stream(usable).mapToDouble(i -> sample.get(i).standsForBytes()).sum();
    double[] points = new double[bytes > 0 ? POINTS : 0];
    double bytesSoFar = 0;
    int filled = 0;
    for (int i : usable) {
      bytesSoFar += sample.get(i).standsForBytes();
      int count = (int) Math.round(bytesSoFar / bytes * points.length) - filled;
      Span span = spans.get(i).orElseThrow();
      // Files with one and the same range must not pile their points on the same spots.
      double phase = (i + 1) * GOLDEN_RATIO % 1;
      for (int point = 0; point < count; point++) {
        points[filled++] = span.low() + (span.high() - span.low()) * (point + phase) / count;
      }
    }
    Arrays.sort(points);
    return points;
  }

  public TableColumn column() {
    return column;
  }

  public Axis axis() {
    return axis;
  }

  /** Whether any file tells where its values lie. */
  public boolean isKnown() {
    return points.length > 0;
  }

  /** Empty if the file at this place in the sample has no statistics for the column. */
  public Optional<Span> spanOf(int sampledFile) {
    return spans.get(sampledFile);
  }

  /** The share of the table's bytes in files that have no statistics for the column. */
  public double missingShare() {
    return meanByBytes(i -> spans.get(i).isEmpty() ? 1 : 0);
  }

  /** The share of the table that lies within one file's range, on average. */
  public double meanFileWidth() {
    return meanByBytes(i -> spans.get(i).map(this::shareIn).orElse(1.0));
  }

  public double meanByBytes(IntToDoubleFunction figureOfSampledFile) {
    return SampledFile.meanByBytes(sample, figureOfSampledFile);
  }

  /** The share of the bytes that lie below the middle of the span. */
  public double rank(Span span) {
    return shareIn(new Span(Span.ALL.low(), Math.nextDown(span.low()))) + shareIn(span) / 2;
  }

  /** How many of the span's two ends have values beyond them; none if it misses the table. */
  public int endsInside(Span span) {
    if (!isKnown() || !span.meets(extent)) {
      return 0;
    }
    return (span.low() > extent.low() ? 1 : 0) + (span.high() < extent.high() ? 1 : 0);
  }

  /** The share of the table's bytes whose value lies in the span. */
  public double shareIn(Span span) {
    if (!isKnown()) {
      return 1;
    }
    int inside = pointsBelow(Math.nextUp(span.high())) - pointsBelow(span.low());
    return (double) Math.max(0, inside) / points.length;
  }

  private int pointsBelow(double position) {
    int low = 0;
    int high = points.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (points[middle] < position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** The position below which this share of the bytes lies. Only for a known column. */
  public double quantile(double share) {
    return points[(int) Math.min(points.length - 1, share * points.length)];
  }
}
