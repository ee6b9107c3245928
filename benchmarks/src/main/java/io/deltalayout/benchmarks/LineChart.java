package io.deltalayout.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Panels side by side, each with a line for every series, as SVG. */
final class LineChart<T> {
  /** Every second one is dashed, so that a line which it covers still shows. */
  private static final List<String> STROKES =
      List.of(
          "stroke='#0072b2'",
          "stroke='#009e73' stroke-dasharray='5'",
          "stroke='#555555'",
          "stroke='#e69f00' stroke-dasharray='5'");

  private static final int LEFT = 50;
  private static final int TOP = 35;
  private static final int WIDTH = 250;
  private static final int HEIGHT = 200;

  private final Map<String, List<T>> series;
  private final String step;
  private final Svg svg = new Svg();

  /**
   * @param step what each point of a series stands for
   */
  LineChart(Map<String, List<T>> series, String step) {
    this.series = series;
    this.step = step;
  }

  LineChart<T> panel(String title, ToDoubleFunction<T> value) {
    svg.panel(title, LEFT, TOP, () -> draw(value));
    return this;
  }

  private void draw(ToDoubleFunction<T> value) {
    double most = series.values().stream().flatMap(List::stream).mapToDouble(value).max().orElse(1);
    double tick = roundStep(most / 4);
    double top = tick * Math.max(1, Math.ceil(most / tick));
    int points = series.values().stream().mapToInt(List::size).max().orElse(1);

    for (int i = 0; i * tick <= top; i++) {
      double y = HEIGHT * (1 - i * tick / top);
      svg.add("<path d='M0 %.1f h%d' stroke='#e5e5e5'/>", y, WIDTH);
      svg.add("<text x='-6' y='%.1f' text-anchor='end'>%.0f</text>", y + 4, i * tick);
    }
    svg.add("<text y='%d'>%s 1</text>", HEIGHT + 16, step);
    svg.add("<text x='%d' y='%d' text-anchor='end'>%d</text>", WIDTH, HEIGHT + 16, points);
    int drawn = 0;
    for (List<T> line : series.values()) {
      svg.add("<polyline fill='none' stroke-width='2' %s points='", STROKES.get(drawn++));
      for (int i = 0; i < line.size(); i++) {
        double x = (double) WIDTH * i / Math.max(1, points - 1);
        svg.add("%.1f,%.1f", x, HEIGHT * (1 - value.applyAsDouble(line.get(i)) / top));
      }
      svg.add("'/>");
    }
  }

  /** The next of 1, 2, 5, 10, 20 and so on. */
  private static double roundStep(double least) {
    double power = Math.pow(10, Math.floor(Math.log10(Math.max(1, least))));
    return DoubleStream.of(1, 2, 5, 10)
        .map(n -> n * power)
        .filter(n -> n >= least)
        .findFirst()
        .orElseThrow();
  }

  void save() throws IOException {
    int y = TOP + HEIGHT + 45;
    int drawn = 0;
    for (String name : series.keySet()) {
      int x = LEFT + 220 * drawn;
      svg.add("<path d='M%d %d h20' stroke-width='3' %s/>", x, y - 4, STROKES.get(drawn++));
      svg.add("<text x='%d' y='%d'>%s</text>", x + 26, y, name);
    }
    svg.save(y + 15);
  }
}
