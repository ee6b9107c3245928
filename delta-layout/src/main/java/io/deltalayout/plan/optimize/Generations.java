package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Plans a Z-order with no time to slice by: new files form a generation, merged by size. */
final class Generations {
  /** Each generation stays this many times larger than all the smaller ones together. */
  private static final int GROWTH = 3;

  private Generations() {}

  static Optional<RewriteGroup> plan(Goal goal, List<DataFile> files) {
    Predicate<DataFile> clustered = OptimizePlanner.keepsItsZOrder(goal);
    List<DataFile> chosen = new ArrayList<>(files.stream().filter(clustered.negate()).toList());
    var byName =
        files.stream().filter(clustered).collect(Collectors.groupingBy(FileTags::generation));
    List<List<DataFile>> generations =
        byName.values().stream().sorted(Comparator.comparingLong(Generations::bytes)).toList();
    // With nothing new, the smallest generation stands in, to finish what a budget cut short.
    int standIns = chosen.isEmpty() ? 1 : 0;
    int merged = 0;
    long smaller = bytes(chosen);
    for (int i = 0; i < generations.size(); i++) {
      List<DataFile> generation = generations.get(i);
      if ((i >= standIns && bytes(generation) <= GROWTH * smaller)
          || OptimizePlanner.isFragmented(goal, generation.size(), bytes(generation))) {
        merged = i + 1;
      }
      smaller += bytes(generation);
    }
    generations.subList(0, merged).forEach(chosen::addAll);
    chosen.sort(FileTags.INGESTION_ORDER);
    return chosen.isEmpty()
        ? Optional.empty()
        : Optional.of(RewriteGroup.of(RewriteGroup.Action.ZORDER, chosen));
  }

  private static long bytes(List<DataFile> files) {
    return files.stream().mapToLong(FileSizes::liveBytes).sum();
  }
}
