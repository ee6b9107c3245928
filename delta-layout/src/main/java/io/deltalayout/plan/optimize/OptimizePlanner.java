package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.cluster.TimeRange;
import io.deltalayout.cluster.TimeScale;
import io.deltalayout.parquet.OldFile;
import io.deltalayout.plan.FileTask;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides from the log alone which files OPTIMIZE rewrites, and with which others. */
public final class OptimizePlanner {
  private OptimizePlanner() {}

  public static RewritePlan plan(Goal goal, List<DataFile> files) {
    StatsReader reader = new StatsReader(goal.time().stream().toList());
    Map<PartitionKey, List<Stretch>> timed = new LinkedHashMap<>();
    Map<PartitionKey, List<DataFile>> untimed = new LinkedHashMap<>();
    for (DataFile file : files.stream().sorted(FileTags.INGESTION_ORDER).toList()) {
      Optional<TimeRange> range =
          goal.time().flatMap(time -> TimeRange.of(reader.read(file).columns().get(0)));
      if (range.isPresent()) {
        timed
            .computeIfAbsent(file.partition(), partition -> new ArrayList<>())
            .add(new Stretch(List.of(file), range.get()));
      } else {
        untimed.computeIfAbsent(file.partition(), partition -> new ArrayList<>()).add(file);
      }
    }
    List<RewriteGroup> groups = new ArrayList<>(planByTime(goal, timed.values()));
    untimed.values().forEach(partition -> groups.addAll(planByIngestion(goal, partition)));
    return new RewritePlan(goal, groups, DataFile.bytes(files));
  }

  /**
   * The task that rewrites a group. FULL decodes everything, so that it also mends statistics and
   * footers.
   *
   * @param partition the group's, as the log spells it
   */
  public static FileTask task(
      TableState table, Goal goal, RewriteGroup group, List<@Nullable String> partition) {
    return new FileTask(
        group.files().stream()
            .map(file -> OldFile.of(file, table.partitioning(), OldFile.Rule.WHERE_NULL))
            .toList(),
        new FileTask.Gather(CurveSpec.of(goal, group), partition, goal.effort() != Effort.FULL));
  }

  private static List<RewriteGroup> planByTime(Goal goal, Collection<List<Stretch>> partitions) {
    if (partitions.isEmpty()) {
      return List.of();
    }
    TimeRange table = Stretch.join(partitions.stream().flatMap(List::stream).toList()).range();
    Slices slices = new Slices(goal, TimeScale.of(goal.time().orElseThrow()), table);
    return partitions.stream()
        .map(goal.isZOrder() ? slices::zorder : slices::compact)
        .flatMap(List::stream)
        .toList();
  }

  private static List<RewriteGroup> planByIngestion(Goal goal, List<DataFile> files) {
    if (goal.isZOrder()) {
      return Generations.plan(goal, files).stream().toList();
    }
    Map<Boolean, List<Stretch>> byZOrdered =
        IntStream.range(0, files.size())
            .mapToObj(i -> new Stretch(List.of(files.get(i)), new TimeRange(i, i)))
            .collect(
                Collectors.partitioningBy(
                    file ->
                        goal.effort() != Effort.FULL && FileTags.isZOrdered(file.files().get(0))));
    Merges merges = new Merges(goal, TimeScale.NUMBERS);
    List<RewriteGroup> groups =
        new ArrayList<>(merges.plan(byZOrdered.getOrDefault(false, List.of()), file -> true));
    groups.addAll(merges.purge(byZOrdered.getOrDefault(true, List.of())));
    return groups;
  }

  static Predicate<DataFile> keepsItsZOrder(Goal goal) {
    return FileTags.zorderedBy(goal.zorderBy())
        .and(file -> goal.effort() != Effort.FULL && !goal.sizes().hasManyDeletedRows(file));
  }

  /** Whether files that were clustered together are now far more than their bytes need. */
  static boolean isFragmented(Goal goal, int files, long bytes) {
    return files > 3 * goal.sizes().filesFor(bytes);
  }
}
