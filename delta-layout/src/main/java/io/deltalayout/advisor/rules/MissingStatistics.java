package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.whatif.WhatIf;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Without a column's bounds, no file can be skipped by it. */
public final class MissingStatistics implements AdviceRule {
  @Override
  public String name() {
    return "missing-statistics";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    List<ColumnSpread> lacking = lacking(facts);
    if (lacking.isEmpty()) {
      return Optional.empty();
    }
    String columns =
        lacking.stream()
            .map(
                spread ->
                    "%s (in %s of the bytes)"
                        .formatted(spread.column().name(), Words.percent(spread.missingShare())))
            .collect(Collectors.joining(", "));
    return Optional.of(
        new Problem(
            Severity.WARNING,
            "Statistics are missing for %s, which the table is filtered or clustered on. Such files are never skipped."
                .formatted(columns),
            Map.of(
                "columns", lacking.size(),
                "shareOfBytes",
                    lacking.stream().mapToDouble(ColumnSpread::missingShare).max().orElse(0)),
            Remedy.COLLECT_STATISTICS));
  }

  /** The columns that are filtered or clustered on, and lack statistics in too many files. */
  public static List<ColumnSpread> lacking(Assessment facts) {
    TableState table = facts.table();
    List<TableColumn> filtered =
        facts.workload().scans().isEmpty() ? List.of() : facts.whatIf().filteredColumns();
    List<TableColumn> time =
        table.get(LayoutProperty.TIME_COLUMN).flatMap(table.schema()::find).stream().toList();
    return Stream.of(filtered, facts.clusteredBy(), time)
        .flatMap(List::stream)
        .distinct()
        .filter(column -> WhatIf.canSkipBy(column) && table.dataColumns().contains(column))
        .map(facts.whatIf().spreads()::of)
        .filter(spread -> spread.missingShare() > facts.share(Threshold.MISSING_STATS_SHARE))
        .toList();
  }
}
