package io.deltalayout.advisor;

import io.deltalayout.advisor.survey.Growth;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.table.TableState;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * All that the advisor has to say of one table.
 *
 * @param partitionCount zero for an unpartitioned table
 * @param findings the most pressing first
 * @param recommendation to be run in this order
 * @param whatIf the table as it is, then the layouts that it could have
 * @param workload the scans of this table, and whatever could not be parsed
 * @param notes what the estimates assume, and where statistics were missing
 */
public record Advice(
    TableState table,
    long totalFiles,
    long totalBytes,
    OptionalLong totalRows,
    long partitionCount,
    List<Finding> findings,
    List<Step> recommendation,
    List<Estimate> whatIf,
    Optional<Layout> recommendedLayout,
    Optional<Growth> growth,
    Workload workload,
    List<String> notes,
    Histograms distributions) {

  /** The worst finding first, and among equals the most bytes. */
  public static final Comparator<Advice> MOST_PRESSING_FIRST =
      Comparator.<Advice>comparingInt(advice -> advice.worst().map(Severity::ordinal).orElse(-1))
          .thenComparingLong(Advice::totalBytes)
          .reversed();

  public boolean isHealthy() {
    return findings.isEmpty() && recommendation.isEmpty();
  }

  public Optional<Severity> worst() {
    return findings.stream().map(Finding::severity).max(Comparator.naturalOrder());
  }

  public boolean recommends(Estimate estimate) {
    return recommendedLayout.isPresent() && recommendedLayout.equals(estimate.layout());
  }
}
