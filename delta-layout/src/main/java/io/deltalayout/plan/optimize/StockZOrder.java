package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.Overlap;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.cluster.Successors;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Stock Delta tags no file that it Z-orders. This finds them, so that a plain OPTIMIZE keeps their
 * order.
 */
public final class StockZOrder {
  /** Against the depth of time, that of a column which a Z-order on up to four columns has cut. */
  private static final double MAX_DEPTH_SHARE = 0.75;

  /**
   * What the log says of Z-orders since some time.
   *
   * @param files those that they wrote: when each was modified, by its path
   * @param knownSinceMillis commits before this are gone
   */
  public record Traces(Map<String, Long> files, long knownSinceMillis) {}

  private StockZOrder() {}

  /**
   * Plans around such files.
   *
   * @param since reads the log back to a time in epoch milliseconds
   */
  public static RewritePlan plan(
      TableState table, Goal goal, List<DataFile> files, LongFunction<Traces> since) {
    RewritePlan plan = OptimizePlanner.plan(goal, files);
    OptionalLong oldest =
        plan.groups().stream()
            .flatMap(StockZOrder::suspects)
            .mapToLong(file -> FileTags.firstIngestedMicros(file) / 1000)
            .min();
    if (goal.isZOrder() || goal.effort() == Effort.FULL || oldest.isEmpty()) {
      return plan;
    }
    Traces traces = since.apply(oldest.getAsLong());
    Set<Long> times = Set.copyOf(traces.files().values());
    Set<String> found = new HashSet<>();
    for (DataFile file : files) {
      // A file that UPDATE, DELETE or MERGE has rewritten keeps the time of the one that it
      // replaced.
      boolean descends =
          FileTags.hasIngestionSpan(file)
              && times.contains(FileTags.firstIngestedMicros(file) / 1000);
      if (!Successors.isClustered(file) && (descends || traces.files().containsKey(file.path()))) {
        found.add(file.path());
      }
    }
    for (RewriteGroup group : plan.groups()) {
      byStatistics(table, goal, group, traces.knownSinceMillis())
          .forEach(it -> found.add(it.path()));
    }
    List<DataFile> marked =
        files.stream().map(it -> found.contains(it.path()) ? FileTags.asZOrdered(it) : it).toList();
    return found.isEmpty() ? plan : plan(table, goal, marked, since);
  }

  /**
   * Earlier merges are no suspects in a merge, or each run would read the log back to their first
   * rows.
   */
  private static Stream<DataFile> suspects(RewriteGroup group) {
    return group.files().stream()
        .filter(file -> !Successors.isClustered(file))
        .filter(
            file -> group.action() == RewriteGroup.Action.SORT || !FileTags.hasIngestionSpan(file));
  }

  /** Files that are older than the log, and that some column tells apart better than time does. */
  private static List<DataFile> byStatistics(
      TableState table, Goal goal, RewriteGroup group, long knownSinceMillis) {
    List<DataFile> old =
        suspects(group)
            .filter(file -> FileTags.firstIngestedMicros(file) / 1000 < knownSinceMillis)
            .toList();
    if (group.action() != RewriteGroup.Action.SORT || old.size() < 2) {
      return List.of();
    }
    double depthOfTime = Overlap.of(goal.time().orElseThrow(), old).averageDepth();
    boolean isCut =
        table.dataColumns().stream()
            .filter(column -> isVaried(column, old))
            .map(column -> Overlap.of(column, old))
            .filter(overlap -> overlap.filesWithoutStats() == 0)
            .anyMatch(overlap -> overlap.averageDepth() <= MAX_DEPTH_SHARE * depthOfTime);
    return isCut ? old : List.of();
  }

  /** A constant's ranges only touch, which would pass for a perfect order. */
  private static boolean isVaried(TableColumn column, List<DataFile> files) {
    StatsReader reader = new StatsReader(List.of(column));
    var minima = files.stream().flatMap(file -> reader.read(file).columns().get(0).min().stream());
    return minima.distinct().limit(2).count() > 1;
  }
}
