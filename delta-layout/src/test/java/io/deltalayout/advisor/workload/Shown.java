package io.deltalayout.advisor.workload;

import java.util.List;
import java.util.stream.Collectors;

/** Spells what was read from a workload, for tests to compare. */
final class Shown {
  private Shown() {}

  static List<String> scans(Workload workload) {
    return workload.scans().stream()
        .map(scan -> (scan.table() + ": " + condition(scan.condition())).strip())
        .toList();
  }

  static String condition(Criterion condition) {
    if (condition instanceof Criterion.All all) {
      return joined(all.parts(), " & ");
    } else if (condition instanceof Criterion.Any any) {
      return "(" + joined(any.parts(), " | ") + ")";
    } else if (condition instanceof Criterion.Comparison each) {
      String column = String.join(".", each.column());
      return "%s %s %s"
          .formatted(
              each.byDay() ? "day " + column : column,
              each.operator(),
              each.constant().orElse("?"));
    }
    return "other";
  }

  private static String joined(List<Criterion> parts, String sign) {
    return parts.stream()
        .map(Shown::condition)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(sign));
  }
}
