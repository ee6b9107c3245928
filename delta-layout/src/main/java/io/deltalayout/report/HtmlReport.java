package io.deltalayout.report;

import com.samskivert.mustache.Mustache;
import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Finding;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.table.ByteSize;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The report for a browser or a notebook. The template escapes every value. */
final class HtmlReport {
  private HtmlReport() {}

  static String of(Report report) {
    List<Map<String, Object>> tables = new ArrayList<>();
    report.tables().forEach(advice -> tables.add(table(advice, tables.size() + 1)));
    Map<String, Object> page = new HashMap<>(Map.of("tables", tables, "ranked", tables.size() > 1));
    page.put("failures", report.failures().stream().map(Report.Failure::message).toList());
    page.putAll(Map.of("healthyText", Wording.HEALTHY, "columns", Wording.WHAT_IF_COLUMNS));
    try (Reader template =
        new InputStreamReader(
            Objects.requireNonNull(HtmlReport.class.getResourceAsStream("report.mustache")),
            StandardCharsets.UTF_8)) {
      return Mustache.compiler().compile(template).execute(page);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, Object> table(Advice advice, int rank) {
    return Map.ofEntries(
        Map.entry("rank", rank),
        Map.entry("name", advice.table().name()),
        Map.entry("status", Wording.status(advice)),
        Map.entry("size", ByteSize.format(advice.totalBytes())),
        Map.entry("summary", Wording.summary(advice)),
        Map.entry("healthy", advice.isHealthy()),
        Map.entry("findings", advice.findings().stream().map(HtmlReport::finding).toList()),
        Map.entry("hasSteps", !advice.recommendation().isEmpty()),
        Map.entry("steps", advice.recommendation()),
        Map.entry("charts", Charts.of(advice.distributions())),
        Map.entry("hasWhatIf", !advice.whatIf().isEmpty()),
        Map.entry("whatIf", advice.whatIf().stream().map(each -> estimate(each, advice)).toList()),
        Map.entry("notes", Wording.notes(advice)));
  }

  private static Map<String, String> finding(Finding finding) {
    String severity = finding.severity().label();
    return Map.of("rule", finding.rule(), "severity", severity, "message", finding.message());
  }

  private static Map<String, Object> estimate(Estimate estimate, Advice advice) {
    long most = advice.whatIf().stream().mapToLong(Estimate::bytesPerQuery).max().orElse(0);
    return Map.of(
        "name", estimate.name(),
        "recommended", advice.recommends(estimate),
        "figures", Wording.figures(estimate),
        "percent", Math.max(1, Math.round(100.0 * estimate.bytesPerQuery() / Math.max(1, most))));
  }
}
