package io.deltalayout.benchmarks;

import java.util.List;
import java.util.Locale;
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

  private static final int PANEL = 320;
  private static final int LEFT = 50;
  private static final int TOP = 35;
  private static final int WIDTH = 250;
  private static final int HEIGHT = 200;

  private final Map<String, List<T>> series;
  private final String step;
  private final StringBuilder body = new StringBuilder();
  private int panels;

  /**
   * @param step what each point of a series stands for
   */
  LineChart(Map<String, List<T>> series, String step) {
    this.series = series;
    this.step = step;
  }

  LineChart<T> panel(String title, ToDoubleFunction<T> value) {
    double most = series.values().stream().flatMap(List::stream).mapToDouble(value).max().orElse(1);
    double tick = roundStep(most / 4);
    double top = tick * Math.max(1, Math.ceil(most / tick));
    int points = series.values().stream().mapToInt(List::size).max().orElse(1);
    add("<g transform='translate(%d,%d)'>", panels++ * PANEL + LEFT, TOP);
    add("<text y='-15' font-weight='bold'>%s</text>", title);
    for (int i = 0; i * tick <= top; i++) {
      double y = HEIGHT * (1 - i * tick / top);
      add("<path d='M0 %.1f h%d' stroke='#e5e5e5'/>", y, WIDTH);
      add("<text x='-6' y='%.1f' text-anchor='end'>%.0f</text>", y + 4, i * tick);
    }
    add("<text y='%d'>%s 1</text>", HEIGHT + 16, step);
    add("<text x='%d' y='%d' text-anchor='end'>%d</text>", WIDTH, HEIGHT + 16, points);
    int drawn = 0;
    for (List<T> line : series.values()) {
      add("<polyline fill='none' stroke-width='2' %s points='", STROKES.get(drawn++));
      for (int i = 0; i < line.size(); i++) {
        double x = (double) WIDTH * i / Math.max(1, points - 1);
        body.append(
            String.format(
                Locale.ROOT,
                "%.1f,%.1f ",
                x,
                HEIGHT * (1 - value.applyAsDouble(line.get(i)) / top)));
      }
      add("'/>");
    }
    add("</g>");
    return this;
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

  String svg() {
    int y = TOP + HEIGHT + 45;
    int drawn = 0;
    for (String name : series.keySet()) {
      int x = LEFT + 220 * drawn;
      add("<path d='M%d %d h20' stroke-width='3' %s/>", x, y - 4, STROKES.get(drawn++));
      add("<text x='%d' y='%d'>%s</text>", x + 26, y, name);
    }
    return """
        <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %s %s' font-family='sans-serif' font-size='12'>
        <rect width='100%%' height='100%%' fill='white'/>
        %s</svg>
        """
        .formatted(panels * PANEL, y + 15, body);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void add(String format, Object... values) {
    body.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
