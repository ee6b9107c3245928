package io.deltalayout.report;

import io.deltalayout.advisor.Advice;
import java.util.List;

/**
 * Advice on some tables, and why others have none.
 *
 * @param tables the most pressing first
 */
public record Report(List<Advice> tables, List<Failure> failures) {
  public record Failure(String path, String message) {}

  public Report {
    tables = tables.stream().sorted(Advice.MOST_PRESSING_FIRST).toList();
    failures = List.copyOf(failures);
  }

  public static Report of(Advice advice) {
    return new Report(List.of(advice), List.of());
  }

  /** Fits 100 columns, but for a name or path that is longer than that. */
  public String text() {
    return TextReport.of(this);
  }

  public String json() {
    return JsonReport.of(this);
  }

  /** One page that loads nothing and runs no script. */
  public String html() {
    return HtmlReport.of(this);
  }
}
