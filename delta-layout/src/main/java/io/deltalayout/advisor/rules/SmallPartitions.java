package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.PartitionSize;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.table.ByteSize;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fires when most partitions are small, which one huge partition cannot hide as it would a mean.
 */
public final class SmallPartitions implements AdviceRule {
  @Override
  public String name() {
    return "small-partitions";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    List<PartitionSize> settled = facts.survey().settledPartitions();
    long least = facts.limit(Threshold.MIN_PARTITION_SIZE);
    long median = Survey.median(settled.stream().mapToLong(PartitionSize::bytes));
    if (settled.isEmpty() || median >= least) {
      return Optional.empty();
    }
    long small = settled.stream().filter(partition -> partition.bytes() < least).count();
    return Optional.of(
        new Problem(
            Severity.WARNING,
            "%s of %s are under %s, leaving aside what is still filling. The median is %s."
                .formatted(
                    Words.number(small),
                    Words.count(settled.size(), "partition"),
                    ByteSize.format(least),
                    ByteSize.format(median)),
            Map.of(
                "smallPartitions", small,
                "settledPartitions", settled.size(),
                "medianPartitionBytes", median,
                "minPartitionBytes", least),
            Remedy.REPARTITION));
  }
}
