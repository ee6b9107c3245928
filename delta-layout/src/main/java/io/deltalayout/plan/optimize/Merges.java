package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.TimeScale;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Plans the merging of small files with their neighbours, and the purging of deleted rows. */
record Merges(Goal goal, TimeScale scale) {
  /** Opening files is most of such a merge's work, and one task does it. A later pass joins on. */
  private static final int MAX_FILES = 500;

  /**
   * @param files one file each, in the order to keep
   * @param joinable nothing is merged across a file that is not
   */
  List<RewriteGroup> plan(List<Stretch> files, Predicate<Stretch> joinable) {
    double target = (double) goal.sizes().targetBytes();
    Packing packing = new Packing(scale, target / 2, target, target, MAX_FILES);
    List<RewriteGroup> groups = new ArrayList<>();
    int start = 0;
    for (int end = 0; end <= files.size(); end++) {
      if (end == files.size() || !joinable.test(files.get(end)) || !isWanting(files.get(end))) {
        packing.bins(files.subList(start, end)).forEach(bin -> addIfItPays(bin, groups));
        start = end + 1;
      }
    }
    return groups;
  }

  /** Rewrites, each on its own, those of these files that hold many deleted rows. */
  List<RewriteGroup> purge(Collection<Stretch> files) {
    return files.stream().filter(this::mustBeRewritten).map(f -> merge(List.of(f))).toList();
  }

  private boolean isWanting(Stretch file) {
    return file.bytes() < goal.sizes().smallBelowBytes() || mustBeRewritten(file);
  }

  private boolean mustBeRewritten(Stretch file) {
    return goal.effort() == Effort.FULL || goal.sizes().hasManyDeletedRows(file.files().get(0));
  }

  private void addIfItPays(List<Stretch> bin, List<RewriteGroup> groups) {
    if (bin.size() < 2) {
      groups.addAll(purge(bin));
      return;
    }
    Stretch largest = Collections.max(bin, Comparator.comparingLong(stretch -> stretch.bytes()));
    // If every merge at least doubles a file, no byte is copied more than a few times.
    if (goal.effort() == Effort.THRIFTY
        && 2 * largest.bytes() > Stretch.bytes(bin)
        && !mustBeRewritten(largest)) {
      addIfItPays(bin.subList(0, bin.indexOf(largest)), groups);
      addIfItPays(bin.subList(bin.indexOf(largest) + 1, bin.size()), groups);
    } else {
      groups.add(merge(bin));
    }
  }

  private static RewriteGroup merge(List<Stretch> bin) {
    return RewriteGroup.of(RewriteGroup.Action.MERGE, Stretch.join(bin).files());
  }
}
