package io.deltalayout.advisor;

import io.deltalayout.advisor.survey.Growth;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.advisor.whatif.WhatIf;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Everything that rules judge a table by.
 *
 * @param workload the scans of this table
 * @param clusteredBy the columns of liquid clustering or Z-order, if the table has either
 */
public record Assessment(
    Survey survey,
    Thresholds thresholds,
    Workload workload,
    Optional<Growth> growth,
    WhatIf whatIf,
    List<TableColumn> clusteredBy) {

  public TableState table() {
    return survey.table();
  }

  public PartitionScheme partitioning() {
    return table().partitioning();
  }

  public long limit(Threshold threshold) {
    return thresholds.whole(threshold);
  }

  public double share(Threshold threshold) {
    return thresholds.share(threshold);
  }

  public boolean ignores(String rule) {
    return table().get(LayoutProperty.ADVISOR_IGNORE).orElse(List.of()).contains(rule);
  }

  boolean isTiny() {
    return survey.bytes() < limit(Threshold.TINY_TABLE_SIZE)
        && survey.files().size() < limit(Threshold.TINY_TABLE_FILES);
  }

  public Estimate clustered(PartitionScheme partitioning) {
    return whatIf.estimate(Layout.clustered(partitioning));
  }

  /** The time units whose partitions would be large enough, from the finest. */
  public Stream<PartitionScheme> unitsLargeEnough() {
    return whatIf.timePartitionings().stream()
        .filter(
            unit -> clustered(unit).medianPartitionBytes() >= limit(Threshold.MIN_PARTITION_SIZE));
  }

  /** The finest time unit whose partitions would be neither too small nor too many. */
  public Optional<PartitionScheme> bestUnit() {
    return unitsLargeEnough()
        .filter(
            unit ->
                clustered(unit).partitionsInAYear().orElse(clustered(unit).partitions())
                    <= limit(Threshold.WARN_PARTITIONS))
        .findFirst();
  }

  /** Whether a query reads enough less in one layout to be worth a rewrite from the other. */
  public boolean pays(Estimate from, Estimate to) {
    return to.bytesPerQuery() < from.bytesPerQuery() * (1 - share(Threshold.MIN_SAVING));
  }
}
