package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.PartitionScheme;
import java.util.Map;
import java.util.Optional;

/** A table that is large enough to partition, whether or not that would help its queries. */
public final class CouldPartition implements AdviceRule {
  @Override
  public String name() {
    return "could-partition";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    long bytes = facts.survey().bytes();
    if (facts.partitioning().isPartitioned()
        || facts.table().hasLiquidClustering()
        || bytes <= facts.limit(Threshold.MIN_TABLE_SIZE)) {
      return Optional.empty();
    }
    String size = "The table holds %s. ".formatted(ByteSize.format(bytes));
    return Optional.of(
        facts
            .bestUnit()
            .map(unit -> compare(facts, unit, size + unitText(facts, unit)))
            .orElseGet(
                () ->
                    new Problem(
                        Severity.INFO,
                        size + "No time unit gives partitions that are large and few enough.",
                        Map.of("totalBytes", bytes),
                        Remedy.NONE)));
  }

  private static String unitText(Assessment facts, PartitionScheme best) {
    PartitionScheme finest = facts.unitsLargeEnough().findFirst().orElseThrow();
    String text =
        "The finest unit that keeps partitions over %s is %s"
            .formatted(
                ByteSize.format(facts.limit(Threshold.MIN_PARTITION_SIZE)),
                Layout.describe(finest));
    if (!finest.equals(best)) {
      text += ", but it makes too many; the next that does not is " + Layout.describe(best);
    }
    Estimate estimate = facts.clustered(best);
    return text
        + ": %s of about %s. "
            .formatted(
                Words.count(estimate.partitions(), "partition"),
                ByteSize.format(estimate.medianPartitionBytes()));
  }

  private static Problem compare(Assessment facts, PartitionScheme unit, String opening) {
    Estimate now = facts.whatIf().asItIs();
    Estimate then = facts.clustered(unit);
    boolean pays = !unit.isByIngestion() && facts.pays(now, then);
    String costs =
        "a query reads %s now and would read %s."
            .formatted(ByteSize.format(now.bytesPerQuery()), ByteSize.format(then.bytesPerQuery()));
    String verdict =
        unit.isByIngestion()
            ? "No top-level time column has statistics, so that would help only queries that name _PARTITIONTIME."
            : (pays ? "Clustering does not do as well: " : "Clustering already does as well: ")
                + costs;
    return new Problem(
        pays ? Severity.WARNING : Severity.INFO,
        opening + verdict,
        Map.of(
            "totalBytes", facts.survey().bytes(),
            "partitions", then.partitions(),
            "medianPartitionBytes", then.medianPartitionBytes(),
            "bytesPerQueryNow", now.bytesPerQuery(),
            "bytesPerQueryPartitioned", then.bytesPerQuery()),
        pays ? Remedy.REPARTITION : Remedy.NONE);
  }
}
