package io.deltalayout.report;

import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Finding;
import io.deltalayout.advisor.Step;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.table.ByteSize;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The report for a terminal. */
final class TextReport {
  private static final int WIDTH = 100;
  private static final int NAME_WIDTH = 32;

  /** A word, or as much of a long path as fits, up to a slash if it has one. */
  private static final Pattern WORD = Pattern.compile("\\S{1,78}(?!\\S)|\\S{0,77}/|\\S{1,78}");

  /** A line of SQL may break only between words, never inside quotes. */
  private static final Pattern SQL_WORD =
      Pattern.compile("(?s)(?:`[^`]*+`|'(?:[^'\\\\]++|\\\\.)*+'|[^ `']++)++");

  private final StringBuilder text = new StringBuilder();

  private TextReport() {}

  static String of(Report report) {
    TextReport page = new TextReport();
    if (report.tables().size() > 1) {
      page.ranking(report.tables());
    }
    report.tables().forEach(page::table);
    return page.text.toString().stripLeading();
  }

  private void ranking(List<Advice> tables) {
    prose("", Words.count(tables.size(), "table") + ", the most pressing first");
    for (Advice advice : tables) {
      String size = ByteSize.format(advice.totalBytes());
      prose("  %-8s %9s  ".formatted(Wording.status(advice), size), advice.table().name());
    }
  }

  private void table(Advice advice) {
    heading(advice.table().name());
    prose("  ", Wording.summary(advice));
    if (advice.isHealthy()) {
      prose("  ", Wording.HEALTHY);
    }
    for (Finding finding : advice.findings()) {
      text.append('\n');
      prose("  ", "[%s] %s".formatted(finding.severity().label(), finding.rule()));
      prose("    ", finding.message());
    }
    recommendation(advice.recommendation());
    if (!advice.whatIf().isEmpty()) {
      whatIf(advice);
    }
    text.append('\n');
    Wording.notes(advice).forEach(note -> prose("  - ", note));
  }

  private void heading(String title) {
    text.append('\n');
    prose("", title);
  }

  private void recommendation(List<Step> steps) {
    if (!steps.isEmpty()) {
      text.append("\n  Run, in this order\n");
    }
    for (int i = 0; i < steps.size(); i++) {
      wrap("    " + (i + 1) + ". ", steps.get(i).sql() + ";", SQL_WORD);
      prose("       ", steps.get(i).reason());
    }
  }

  private void whatIf(Advice advice) {
    List<String> columns = Wording.WHAT_IF_COLUMNS;
    text.append('\n');
    row(" ", "What if", columns.subList(1, columns.size()));
    for (Estimate estimate : advice.whatIf()) {
      row(advice.recommends(estimate) ? ">" : " ", estimate.name(), Wording.figures(estimate));
    }
  }

  private void row(String mark, String name, List<String> figures) {
    boolean fits = name.length() <= NAME_WIDTH;
    if (!fits) {
      prose(mark + " ", name);
    }
    text.append(fits ? mark + " " + printable(name) : "")
        .append(" ".repeat(fits ? NAME_WIDTH - name.length() : NAME_WIDTH + 2));
    figures.forEach(figure -> text.append(String.format(Locale.ROOT, " %10s", figure)));
    text.append('\n');
  }

  private void prose(String prefix, String words) {
    wrap(prefix, words, WORD);
  }

  private void wrap(String prefix, String words, Pattern unit) {
    StringBuilder line = new StringBuilder(prefix);
    int end = 0;
    for (Matcher word = unit.matcher(words); word.find(); end = word.end()) {
      String gap = line.length() > prefix.length() && word.start() > end ? " " : "";
      if (line.length() > prefix.length()
          && line.length() + gap.length() + word.group().length() > WIDTH) {
        text.append(line).append('\n');
        line = new StringBuilder(" ".repeat(prefix.length()));
        gap = "";
      }
      line.append(gap).append(printable(word.group()));
    }
    text.append(line).append('\n');
  }

  /** Keeps a name from moving the cursor or changing the terminal's colours. */
  private static String printable(String name) {
    return name.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
  }
}
