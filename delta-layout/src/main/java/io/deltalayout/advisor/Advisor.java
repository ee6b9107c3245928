package io.deltalayout.advisor;

import io.deltalayout.advisor.survey.Growth;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.advisor.whatif.WhatIf;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import java.time.Clock;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges a table's layout. It changes nothing. */
public record Advisor(Thresholds thresholds, Dialect dialect, Clock clock) {

  /**
   * Checks every rule, and merges their fixes.
   *
   * @param workload the scans of this table
   */
  public Advice advise(Subject subject, Workload workload) {
    Assessment facts = assess(subject, workload);
    Map<String, AdviceRule.Problem> problems = new LinkedHashMap<>();
    for (AdviceRule rule : AdviceRule.ALL) {
      if (!facts.ignores(rule.name())) {
        rule.check().apply(facts).ifPresent(problem -> problems.put(rule.name(), problem));
      }
    }
    var needs =
        problems.values().stream().map(AdviceRule.Problem::remedy).collect(Collectors.toSet());
    var plan = new Recommendation(facts, needs, subject.sqlName(), dialect, subject.history());
    List<Finding> findings =
        problems.entrySet().stream()
            .map(entry -> finding(entry.getKey(), entry.getValue(), plan, facts.isTiny()))
            .sorted(Comparator.comparing(Finding::severity).reversed())
            .toList();
    Survey survey = subject.survey();
    return new Advice(
        survey.table(),
        survey.files().size(),
        survey.bytes(),
        survey.rows(),
        survey.partitionCount(),
        findings,
        plan.steps(),
        compare(facts, plan.layout()),
        Optional.of(plan.layout()).filter(unused -> !plan.steps().isEmpty()),
        facts.growth(),
        workload,
        Notes.of(facts, subject.caveats(), !findings.isEmpty()),
        Histograms.of(facts));
  }

  private Assessment assess(Subject subject, Workload workload) {
    Optional<Growth> growth = Growth.of(subject.survey(), clock.instant());
    WhatIf whatIf =
        new WhatIf(subject.survey(), workload, growth, thresholds.share(Threshold.UNORDERED_SHARE));
    // Overlap in time may be the mark of a Z-order on other columns, which only history shows.
    List<TableColumn> clusteredBy = subject.clusteredBy(whatIf.orderIsLost());
    return new Assessment(subject.survey(), thresholds, workload, growth, whatIf, clusteredBy);
  }

  private static Finding finding(
      String rule, AdviceRule.Problem problem, Recommendation plan, boolean tiny) {
    String message = problem.message() + plan.excuse(problem.remedy());
    Severity severity = tiny ? Severity.INFO : problem.severity();
    return new Finding(rule, severity, message, problem.evidence(), plan.fix(problem.remedy()));
  }

  private static List<Estimate> compare(Assessment facts, Layout recommended) {
    WhatIf whatIf = facts.whatIf();
    if (facts.survey().files().isEmpty()) {
      return List.of();
    }
    Set<Layout> layouts = new LinkedHashSet<>(List.of(Layout.clustered(facts.partitioning())));
    if (!facts.table().hasLiquidClustering()) {
      layouts.add(Layout.clustered(PartitionScheme.NONE));
      whatIf.timePartitionings().forEach(unit -> layouts.add(Layout.clustered(unit)));
      layouts.addAll(whatIf.zOrders(recommended.partitioning()));
      layouts.add(recommended);
    }
    return Stream.concat(Stream.of(whatIf.asItIs()), layouts.stream().map(whatIf::estimate))
        .toList();
  }
}
