package io.deltalayout.cluster;

import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * What one pass of OPTIMIZE rewrites.
 *
 * @param consideredBytes of all the files that were planned over
 */
public record RewritePlan(Goal goal, List<RewriteGroup> groups, long consideredBytes) {
  public RewritePlan {
    groups = List.copyOf(groups);
  }

  public long inputBytes() {
    return groups.stream().mapToLong(RewriteGroup::bytes).sum();
  }

  /** The share of bytes that the plan leaves alone. */
  public double clusteringRatio() {
    return consideredBytes == 0 ? 1 : 1 - (double) inputBytes() / (double) consideredBytes;
  }

  public RewritePlan only(Predicate<RewriteGroup> isKept) {
    return new RewritePlan(goal, groups.stream().filter(isKept).toList(), consideredBytes);
  }

  /** The part that reads at most {@code budgetBytes}, the groups with the smallest files first. */
  public RewritePlan within(long budgetBytes) {
    if (inputBytes() <= budgetBytes) {
      return this;
    }
    List<RewriteGroup> affordable =
        groups.stream()
            .flatMap(group -> trimmed(group, budgetBytes).stream())
            .sorted(Comparator.comparingLong(group -> group.bytes() / group.files().size()))
            .toList();
    return new RewritePlan(
        goal, fitting(affordable, RewriteGroup::bytes, budgetBytes), consideredBytes);
  }

  /** A group that no run could afford gives up files, so that every run still makes progress. */
  private Optional<RewriteGroup> trimmed(RewriteGroup group, long budgetBytes) {
    if (group.bytes() <= budgetBytes) {
      return Optional.of(group);
    }
    Predicate<DataFile> settled =
        switch (group.action()) {
          case MERGE -> file -> false;
          case SORT -> file -> FileTags.generation(file).isPresent();
          case ZORDER -> FileTags.zorderedBy(goal.zorderBy());
        };
    List<DataFile> unsettled =
        group.files().stream()
            .filter(settled.negate().or(goal.sizes()::hasManyDeletedRows))
            .toList();
    List<DataFile> files = fitting(unsettled, DataFile::bytes, budgetBytes);
    return files.size() < (group.action() == RewriteGroup.Action.MERGE ? 2 : 1)
        ? Optional.empty()
        : Optional.of(new RewriteGroup(group.action(), files, group.lateBefore()));
  }

  private static <T> List<T> fitting(List<T> items, ToLongFunction<T> bytes, long budgetBytes) {
    List<T> taken = new ArrayList<>();
    long left = budgetBytes;
    for (T item : items) {
      if (bytes.applyAsLong(item) <= left) {
        taken.add(item);
        left -= bytes.applyAsLong(item);
      }
    }
    return taken;
  }
}
