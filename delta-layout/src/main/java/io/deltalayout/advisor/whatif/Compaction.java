package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.FileSummary;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.plan.optimize.OptimizePlanner;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
    var partitions = survey.files().stream().collect(Collectors.groupingBy(FileSummary::partition));
    return partitions.values().parallelStream()
        .flatMap(files -> groups(goal, files))
        .map(Compaction::of)
        .reduce(new Compaction(0, 0, 0), Compaction::plus);
  }

  private static Stream<RewriteGroup> groups(Goal goal, List<FileSummary> files) {
    // The planner would sort them by their tags, which costs more.
    files.sort(Comparator.comparingLong(FileSummary::arrivedAtMillis));
    return OptimizePlanner.plan(goal, files.stream().map(FileSummary::entry).toList())
        .groups()
        .stream();
  }

  private static Compaction of(RewriteGroup group) {
    int files = group.files().size();
    return new Compaction(files > 1 ? files : 0, files - 1, group.bytes());
  }

  private Compaction plus(Compaction other) {
    return new Compaction(
        smallFiles + other.smallFiles,
        filesRemoved + other.filesRemoved,
        bytesToRewrite + other.bytesToRewrite);
  }
}
