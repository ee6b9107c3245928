package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.whatif.TimeOrder;
import io.deltalayout.cluster.Clustering;
import io.deltalayout.cluster.Overlap;
import io.deltalayout.table.TableColumn;
import java.util.Map;
import java.util.Optional;

/** Files that overlap in time, as stock MERGE, UPDATE and OPTIMIZE leave them. */
public final class IngestionOrderLost implements AdviceRule {
  @Override
  public String name() {
    return "ingestion-order-lost";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    if (!facts.whatIf().orderIsLost() || !Clustering.appliesTo(facts.table())) {
      return Optional.empty();
    }
    TimeOrder order = facts.whatIf().order().orElseThrow();
    TableColumn time = order.spread().column();
    if (!facts.clusteredBy().stream().allMatch(time::equals)) {
      return Optional.empty();
    }
    Survey survey = facts.survey();
    double others = Overlap.of(time, survey.sampledFiles()).averageDepth() - 1;
    double depth = 1 + others * survey.files().size() / survey.sample().size();
    double width = order.spread().meanFileWidth();
    String message =
        "Files overlap in %s: %s of the bytes are out of order. A file spans %s of the table's time, and about %s cover the same instant."
            .formatted(
                time.name(),
                Words.percent(order.unorderedShare()),
                Words.percent(width),
                Words.count(Math.round(depth), "file"));
    return Optional.of(
        new Problem(
            Severity.WARNING,
            order.isKnownToOptimize()
                ? message
                : message + " If rows do not arrive in this column's order, set layout.timeColumn.",
            Map.of(
                "unorderedShare",
                order.unorderedShare(),
                "averageDepth",
                depth,
                "meanFileShareOfTime",
                width),
            Remedy.RESTORE_ORDER));
  }
}
