package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.PartitionSize;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.table.ByteSize;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a few partitions hold most bytes, pruning saves little on the queries that cost most. */
public final class SkewedPartitions implements AdviceRule {
  private static final int FEWEST_PARTITIONS = 10;
  private static final double FEW = 0.05;

  @Override
  public String name() {
    return "skewed-partitions";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    Survey survey = facts.survey();
    if (survey.partitionCount() < FEWEST_PARTITIONS) {
      return Optional.empty();
    }
    List<PartitionSize> largest =
        survey.partitions().stream()
            .sorted(Comparator.comparingLong(PartitionSize::bytes).reversed())
            .limit((long) Math.ceil(survey.partitionCount() * FEW))
            .toList();
    double share = largest.stream().mapToDouble(PartitionSize::bytes).sum() / survey.bytes();
    if (!(share > facts.share(Threshold.SKEW_SHARE))) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            Severity.WARNING,
            "%s of the bytes are in %s of %s. The largest, %s, holds %s."
                .formatted(
                    Words.percent(share),
                    Words.number(largest.size()),
                    Words.count(survey.partitionCount(), "partition"),
                    facts.partitioning().idOf(largest.get(0).partition()).orElseThrow(),
                    ByteSize.format(largest.get(0).bytes())),
            Map.of(
                "largestPartitions", largest.size(),
                "shareOfBytes", share,
                "largestPartitionBytes", largest.get(0).bytes()),
            Remedy.REPARTITION));
  }
}
