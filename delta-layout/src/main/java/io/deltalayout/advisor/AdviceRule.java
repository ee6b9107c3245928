package io.deltalayout.advisor;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One check of a table's layout. */
record AdviceRule(String name, Function<Assessment, Optional<Problem>> check) {
  static final List<AdviceRule> ALL =
      List.of(
          new AdviceRule(PartitionRules.SMALL_TABLE, PartitionRules::smallTablePartitioned),
          new AdviceRule("small-partitions", PartitionRules::smallPartitions),
          new AdviceRule("too-many-partitions", PartitionRules::tooManyPartitions),
          new AdviceRule(
              "high-cardinality-partitioning", PartitionRules::highCardinalityPartitioning),
          new AdviceRule("skewed-partitions", PartitionRules::skewedPartitions),
          new AdviceRule("few-rows-per-partition", PartitionRules::fewRowsPerPartition),
          new AdviceRule("could-partition", PartitionRules::couldPartition),
          new AdviceRule("small-files", FileRules::smallFiles),
          new AdviceRule("deleted-rows", FileRules::deletedRows),
          new AdviceRule("ingestion-order-lost", FileRules::ingestionOrderLost),
          new AdviceRule("missing-statistics", FileRules::missingStatistics));

  /** What a rule found, before the fixes of all rules are made to agree. */
  record Problem(Severity severity, String message, Map<String, Number> evidence, Remedy remedy) {
    static Optional<Problem> warning(String message, Map<String, Number> evidence, Remedy remedy) {
      return Optional.of(new Problem(Severity.WARNING, message, evidence, remedy));
    }
  }

  /** The kind of fix that a problem needs. {@link Recommendation} picks one statement for each. */
  enum Remedy {
    NONE,
    REPARTITION,
    COLLECT_STATISTICS,
    COMPACT,
    RESTORE_ORDER
  }
}
