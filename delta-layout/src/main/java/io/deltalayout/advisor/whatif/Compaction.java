package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.FileSummary;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.plan.optimize.OptimizePlanner;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What OPTIMIZE's own planner would do about small files and deleted rows, within the present
 * partitions.
 *
 * @param smallFiles those that have a small neighbour to merge with
 */
public record Compaction(long smallFiles, long filesRemoved, long bytesToRewrite) {
  /**
   * Of most files the survey keeps no statistics, so their order of arrival stands in for their
   * time.
   */
  static Compaction of(Survey survey, FileSizes sizes) {
    Goal goal = new Goal(Optional.empty(), List.of(), sizes, Effort.NORMAL);
    long small = 0;
    long removed = 0;
    long bytes = 0;
    for (List<FileSummary> partition :
        survey.files().stream().collect(Collectors.groupingBy(FileSummary::partition)).values()) {
      for (RewriteGroup group :
          OptimizePlanner.plan(goal, partition.stream().map(FileSummary::entry).toList())
              .groups()) {
        small += group.files().size() > 1 ? group.files().size() : 0;
        removed += group.files().size() - 1;
        bytes += group.bytes();
      }
    }
    return new Compaction(small, removed, bytes);
  }
}
