package io.deltalayout.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** A drawing of panels side by side. */
final class Svg {
  static final int PANEL_WIDTH = 320;

  private final StringBuilder body = new StringBuilder();
  private int panels;

  /** Draws a panel with its origin this far from its corner. */
  void panel(String title, int left, int top, Runnable contents) {
    add("<g transform='translate(%d,%d)'>", panels++ * PANEL_WIDTH + left, top);
    add("<text y='-15' font-weight='bold'>%s</text>", title);
    contents.run();
    add("</g>");
  }

  @FormatMethod
  void add(String format, Object... values) {
    body.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  /** Writes the file that {@code -Dchart} names, if any. */
  void save(int height) throws IOException {
    String file = System.getProperty("chart");
    if (file != null) {
      Files.writeString(
          Path.of(file),
          """
          <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %s %s' font-family='sans-serif' font-size='12'>
          <rect width='100%%' height='100%%' fill='white'/>
          %s</svg>
          """
              .formatted(panels * PANEL_WIDTH, height, body));
    }
  }
}
