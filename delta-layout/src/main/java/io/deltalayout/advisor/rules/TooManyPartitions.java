package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import java.util.Map;
import java.util.Optional;

/** Every partition costs each query some planning, and each write a file. */
public final class TooManyPartitions implements AdviceRule {
  @Override
  public String name() {
    return "too-many-partitions";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    long count = facts.survey().partitionCount();
    long inAYear = facts.growth().map(growth -> growth.partitionsInAYear(count)).orElse(count);
    boolean critical = count > facts.limit(Threshold.MAX_PARTITIONS);
    long most = facts.limit(critical ? Threshold.MAX_PARTITIONS : Threshold.WARN_PARTITIONS);
    if (inAYear <= most) {
      return Optional.empty();
    }
    String growing = inAYear > count ? ", and %s in a year".formatted(Words.number(inAYear)) : "";
    return Optional.of(
        new Problem(
            critical ? Severity.CRITICAL : Severity.WARNING,
            "The table has %s%s. Over %s, planning and writes slow down."
                .formatted(Words.count(count, "partition"), growing, Words.number(most)),
            Map.of("partitions", count, "partitionsInAYear", inAYear, "limit", most),
            Remedy.REPARTITION));
  }
}
