package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.table.ByteSize;
import java.util.Map;
import java.util.Optional;

/** Below 1 TB, file skipping does all that partitions would, without their small files. */
public final class SmallTablePartitioned implements AdviceRule {
  public static final String NAME = "small-table-partitioned";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    long bytes = facts.survey().bytes();
    long least = facts.limit(Threshold.MIN_TABLE_SIZE);
    if (facts.survey().partitionCount() == 0 || bytes >= least) {
      return Optional.empty();
    }
    long inAYear = facts.growth().map(growth -> growth.bytesInAYear(bytes)).orElse(bytes);
    String message =
        "The table holds %s in %s. Under %s, clustering skips as well as partitions do, with fewer and larger files."
            .formatted(
                ByteSize.format(bytes),
                Words.count(facts.survey().partitionCount(), "partition"),
                ByteSize.format(least));
    if (inAYear >= least) {
      message += " It grows to %s within a year, though.".formatted(ByteSize.format(inAYear));
    }
    return Optional.of(
        new Problem(
            inAYear >= least ? Severity.INFO : Severity.WARNING,
            message,
            Map.of("totalBytes", bytes, "minTableBytes", least, "bytesInAYear", inAYear),
            Remedy.REPARTITION));
  }
}
