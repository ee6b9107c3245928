package io.deltalayout.benchmarks;

import java.io.IOException;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Panels side by side, each with a bar for every contender. The first is ours. */
final class BarChart<T> {
  private static final int LEFT = 100;
  private static final int TOP = 35;
  private static final int LONGEST = 170;
  private static final int ROW = 24;

  private final Map<String, T> contenders;
  private final Svg svg = new Svg();

  BarChart(Map<String, T> contenders) {
    this.contenders = contenders;
  }

  /** A contender whose value is NaN has no bar. */
  BarChart<T> panel(String title, ToDoubleFunction<T> value) {
    svg.panel(title, LEFT, TOP, () -> draw(value));
    return this;
  }

  private void draw(ToDoubleFunction<T> value) {
    double most =
        contenders.values().stream().mapToDouble(value).filter(Double::isFinite).max().orElse(1);
    int y = 0;
    for (Map.Entry<String, T> contender : contenders.entrySet()) {
      double figure = value.applyAsDouble(contender.getValue());
      if (Double.isFinite(figure)) {
        double length = LONGEST * figure / most;
        svg.add("<text x='-6' y='%d' text-anchor='end'>%s</text>", y + 13, contender.getKey());
        svg.add(
            "<rect y='%d' width='%.1f' height='18' fill='%s'/>",
            y, length, y == 0 ? "#0072b2" : "#999999");
        svg.add("<text x='%.1f' y='%d'>%.1f</text>", length + 4, y + 13, figure);
        y += ROW;
      }
    }
  }

  void save() throws IOException {
    svg.save(TOP + ROW * contenders.size() + 5);
  }
}
