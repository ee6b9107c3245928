package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.PartitionSize;
import io.deltalayout.advisor.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An ingestion-time table whose unit is too fine for the rows that arrive. */
public final class FewRowsPerPartition implements AdviceRule {
  @Override
  public String name() {
    return "few-rows-per-partition";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    if (!facts.partitioning().isByIngestion()) {
      return Optional.empty();
    }
    List<PartitionSize> counted =
        facts.survey().settledPartitions().stream().filter(PartitionSize::hasRows).toList();
    long median = Survey.median(counted.stream().mapToLong(PartitionSize::countedRows));
    long least = facts.limit(Threshold.MIN_PARTITION_ROWS);
    if (counted.isEmpty() || median >= least) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            Severity.WARNING,
            "The median partition has %s. Under %s, a coarser unit or none serves better."
                .formatted(Words.count(median, "row"), Words.number(least)),
            Map.of("medianPartitionRows", median, "minPartitionRows", least),
            Remedy.REPARTITION));
  }
}
