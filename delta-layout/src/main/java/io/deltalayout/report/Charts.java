package io.deltalayout.report;

import io.deltalayout.advisor.Histograms;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.Axis;
import io.deltalayout.advisor.survey.Span;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.table.ByteSize;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongToDoubleFunction;

/** Lays out the charts of the HTML report, in the units of an SVG 480 wide and 220 high. */
final class Charts {
  private static final double LEFT = 58;
  private static final double WIDTH = 410;
  private static final double TOP = 10;
  private static final double HEIGHT = 182;
  private static final double BOTTOM = TOP + HEIGHT;
  private static final double AXIS_LABELS = 210;
  private static final DateTimeFormatter MINUTE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT);

  record Chart(
      String title, String caption, List<Bar> bars, List<Line> lines, List<Label> labels) {}

  record Bar(float x, float y, float width, float height, String style, String tip) {}

  record Line(float x1, float y1, float x2, float y2, String style) {}

  record Label(float x, float y, String anchor, String style, String text) {}

  private final List<Bar> bars = new ArrayList<>();
  private final List<Line> lines = new ArrayList<>();
  private final List<Label> labels = new ArrayList<>();

  private Charts() {}

  static List<Chart> of(Histograms table) {
    List<Chart> charts = new ArrayList<>();
    if (!table.partitions().isEmpty()) {
      charts.add(new Charts().partitionSizes(table));
    }
    if (!table.fileSizes().isEmpty()) {
      charts.add(new Charts().fileSizes(table));
    }
    if (!table.timeRanges().isEmpty()) {
      charts.add(new Charts().timeRanges(table));
    }
    return charts;
  }

  private Chart partitionSizes(Histograms table) {
    List<Histograms.NamedSize> sizes = table.partitions();
    long least = table.minPartitionBytes();
    double high = log2(Math.max(sizes.get(0).bytes(), least)) + 1;
    double low = Math.max(0, log2(Math.min(sizes.get(sizes.size() - 1).bytes(), least)) - 2);
    LongToDoubleFunction y = bytes -> BOTTOM - HEIGHT * (log2(bytes) - low) / (high - low);
    int step = (int) Math.ceil((high - low) / 5);
    for (int power = (int) Math.ceil(low); power < high; power += step) {
      gridLine(y.applyAsDouble(1L << power), ByteSize.format(1L << power));
    }
    for (int i = 0; i < sizes.size(); i++) {
      long bytes = sizes.get(i).bytes();
      String tip = sizes.get(i).name() + ": " + ByteSize.format(bytes);
      column(i, sizes.size(), y.applyAsDouble(bytes), bytes < least, tip);
    }
    float limit = (float) y.applyAsDouble(least);
    lines.add(new Line((float) LEFT, limit, (float) (LEFT + WIDTH), limit, "limit"));
    label(LEFT + WIDTH, limit - 4, "end", "limit", ByteSize.format(least));
    ends("largest", "smallest");
    return chart("Partition sizes", "On a log scale. Partitions under the line are too small.");
  }

  private Chart fileSizes(Histograms table) {
    long target = table.targetFileBytes();
    int first = (int) log2(Math.min(table.fileSizes().firstKey(), target)) - 1;
    int count = (int) log2(Math.max(table.fileSizes().lastKey(), target)) + 1 - first;
    long most = Collections.max(table.fileSizes().values());
    gridLine(TOP + 12, Words.number(most));
    gridLine(BOTTOM, "0");
    for (Map.Entry<Long, Long> bucket : table.fileSizes().entrySet()) {
      long under = bucket.getKey();
      double top = BOTTOM - Math.max(1, (HEIGHT - 12) * bucket.getValue() / most);
      String sizes = " from %s to %s".formatted(ByteSize.format(under / 2), ByteSize.format(under));
      boolean small = under <= FileSizes.of(target).smallBelowBytes();
      column(
          (int) log2(under) - 1 - first,
          count,
          top,
          small,
          Words.count(bucket.getValue(), "file") + sizes);
    }
    for (int i = 0; i < count; i += (count + 4) / 5) {
      label(
          LEFT + WIDTH * i / count, AXIS_LABELS, "middle", "", ByteSize.format(1L << (first + i)));
    }
    float x = (float) (LEFT + WIDTH * (log2(target) - first) / count);
    lines.add(new Line(x, (float) TOP, x, (float) BOTTOM, "limit"));
    label(x - 4, TOP + 8, "end", "limit", "target " + ByteSize.format(target));
    return chart("File sizes", "How many files there are of each size.");
  }

  private Chart timeRanges(Histograms table) {
    List<Span> ranges = table.timeRanges();
    Span all = ranges.stream().reduce(Span::union).orElseThrow();
    double scale = WIDTH / Math.max(1, all.high() - all.low());
    double row = HEIGHT / ranges.size();
    for (int i = 0; i < ranges.size(); i++) {
      Span range = ranges.get(i);
      double left = LEFT + (range.low() - all.low()) * scale;
      double width = Math.max(2, (range.high() - range.low()) * scale);
      String tip = time(range.low()) + " to " + time(range.high());
      bar(left, TOP + i * row, width, Math.max(1, row * 0.8), "", tip);
    }
    label(LEFT - 6, TOP + 8, "end", "", "oldest");
    gridLine(BOTTOM, "newest");
    ends(time(all.low()), time(all.high()));
    return chart(
        "Each file's range of " + table.timeColumn().orElseThrow().name(),
        "In order of arrival. A thin diagonal skips well, and wide bars do not.");
  }

  private Chart chart(String title, String caption) {
    return new Chart(title, caption, bars, lines, labels);
  }

  private void column(int index, int count, double top, boolean small, String tip) {
    double slot = WIDTH / count;
    bar(LEFT + (index + 0.08) * slot, top, slot * 0.84, BOTTOM - top, small ? "small" : "", tip);
  }

  private void bar(double x, double y, double width, double height, String style, String tip) {
    bars.add(new Bar((float) x, (float) y, (float) width, (float) height, style, tip));
  }

  private void gridLine(double y, String text) {
    lines.add(new Line((float) LEFT, (float) y, (float) (LEFT + WIDTH), (float) y, "grid"));
    label(LEFT - 6, y + 4, "end", "", text);
  }

  private void ends(String left, String right) {
    label(LEFT, AXIS_LABELS, "start", "", left);
    label(LEFT + WIDTH, AXIS_LABELS, "end", "", right);
  }

  private void label(double x, double y, String anchor, String style, String text) {
    labels.add(new Label((float) x, (float) y, anchor, style, text));
  }

  /** Exact for powers of two, which a quotient of logarithms is not. */
  private static double log2(long bytes) {
    int whole = Math.getExponent((double) Math.max(1, bytes));
    return whole + Math.log(Math.scalb((double) Math.max(1, bytes), -whole)) / Math.log(2);
  }

  private static String time(double micros) {
    return MINUTE.format(Axis.time(micros));
  }
}
