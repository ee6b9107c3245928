package io.deltalayout.plan.optimize;

import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.TimeRange;
import io.deltalayout.cluster.TimeScale;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans one partition along its time column. */
final class Slices {
  /** An open slice is rewritten once the new data beside it is half its size. */
  private static final int GROWTH = 2;

  private static final double FULL_SLICE = 0.75;
  private static final int LONG_RUN_FILES = 16;

  private final Goal goal;
  private final TimeScale scale;
  private final double narrowWidth;

  /** {@code table} spans the times of the whole table. */
  Slices(Goal goal, TimeScale scale, TimeRange table) {
    this.goal = goal;
    this.scale = scale;
    // The files of a daily load all span that day. Sorting them would gain a filter on days
    // nothing.
    this.narrowWidth = Math.min(1.25 * scale.oneDay(), table.width() / 16);
  }

  /** Puts stray rows back in time order, and merges small files with their neighbours. */
  List<RewriteGroup> compact(List<Stretch> files) {
    if (goal.effort() == Effort.FULL) {
      return zorder(files);
    }
    Predicate<Stretch> wide = wideAmong(files);
    Predicate<Stretch> zordered = file -> FileTags.isZOrdered(file.files().get(0));
    List<Stretch> movable = filter(files, zordered.negate());
    Set<Stretch> strays = new LinkedHashSet<>(filter(movable, strayAmong(movable, wide)));
    Settled settled = new Settled(filter(movable, file -> !strays.contains(file)), wide);
    Set<Stretch> chosen = settled.withThoseDisturbedBy(strays);

    List<RewriteGroup> groups = new ArrayList<>(groups(runs(chosen), settled, chosen));
    Merges merges = new Merges(goal, scale);
    List<Stretch> inPlace =
        filter(files, wide.negate()).stream().sorted(Stretch.TIME_ORDER).toList();
    groups.addAll(merges.plan(inPlace, zordered.negate().and(file -> !chosen.contains(file))));
    groups.addAll(merges.purge(filter(files, wide.or(zordered).and(f -> !chosen.contains(f)))));
    return groups;
  }

  /** Clusters the files that are new or disturbed, with the slices that they belong to. */
  List<RewriteGroup> zorder(List<Stretch> files) {
    Predicate<DataFile> clustered = OptimizePlanner.keepsItsZOrder(goal);
    List<Stretch> loose = new ArrayList<>(filter(files, f -> !clustered.test(f.files().get(0))));
    List<Stretch> slices = new ArrayList<>();
    for (Stretch slice : slicesOf(filter(files, file -> clustered.test(file.files().get(0))))) {
      boolean fragmented = OptimizePlanner.isFragmented(goal, slice.files().size(), slice.bytes());
      (fragmented ? loose : slices).add(slice);
    }
    Predicate<Stretch> wide = wideAmong(slices);
    Settled settled = new Settled(slices, wide);
    Set<Stretch> chosen = settled.withThoseDisturbedBy(loose);
    List<Stretch> staying = filter(slices, wide.negate().and(slice -> !chosen.contains(slice)));

    double ideal = goal.sliceBytes();
    Packing packing = new Packing(scale, FULL_SLICE * ideal, ideal, 1.5 * ideal, Integer.MAX_VALUE);
    List<Stretch> newSlices = new ArrayList<>();
    for (List<Stretch> neighbours : withOpenNeighbours(runs(chosen), staying)) {
      chosen.addAll(neighbours);
      packing.bins(neighbours).forEach(bin -> newSlices.add(Stretch.join(bin)));
    }
    return groups(newSlices, settled, chosen);
  }

  /** The slices of one generation never share a time, so their files' ranges tell them apart. */
  private static List<Stretch> slicesOf(List<Stretch> files) {
    return files.stream()
        .collect(Collectors.groupingBy(file -> FileTags.generation(file.files().get(0))))
        .values()
        .stream()
        .flatMap(same -> Stretch.runs(same, (run, bytes, next) -> next.min() <= run.max()).stream())
        .toList();
  }

  /** Holds for a stretch that a filter on time reads along with much other data. */
  private Predicate<Stretch> wideAmong(List<Stretch> all) {
    Timeline timeline = new Timeline(all);
    return stretch ->
        stretch.range().width() > narrowWidth
            && timeline.bytesInside(stretch.range()) - stretch.bytes()
                > Math.max(goal.sizes().targetBytes(), stretch.bytes()) / 2;
  }

  /** Holds for a file, not yet sorted, that is wide or that lies inside a full file's range. */
  private Predicate<Stretch> strayAmong(List<Stretch> files, Predicate<Stretch> wide) {
    Predicate<Stretch> full = file -> file.bytes() >= goal.sizes().smallBelowBytes();
    Timeline hosts =
        new Timeline(
            filter(files, full.and(wide.negate()).and(f -> f.range().width() > narrowWidth)));
    Predicate<Stretch> backfill =
        file ->
            goal.effort() != Effort.THRIFTY
                && !full.test(file)
                && !hosts.overlapping(file.range(), 0.5).isEmpty();
    return wide.or(backfill).and(file -> FileTags.generation(file.files().get(0)).isEmpty());
  }

  /** Joins stretches that overlap. Long runs end, or late rows would chain a whole table. */
  private List<Stretch> runs(Collection<Stretch> stretches) {
    return Stretch.runs(
        stretches,
        (run, bytes, next) -> {
          boolean longEnough =
              bytes / LONG_RUN_FILES >= goal.sizes().targetBytes()
                  && next.max() > run.max()
                  && new TimeRange(next.min(), run.max()).width() < 2 * goal.slack() * run.width();
          // Dates are coarse: many files may hold one and the same day.
          boolean sameInstant = run.width() == 0 && next.min() == run.min();
          return sameInstant || (run.overlaps(next, goal.slack()) && !longEnough);
        });
  }

  /** Rows of runs that no full slice separates, each with the open slices beside it. */
  private List<List<Stretch>> withOpenNeighbours(List<Stretch> runs, List<Stretch> staying) {
    Set<Stretch> isRun = new HashSet<>(runs);
    List<Stretch> all =
        Stream.concat(staying.stream(), runs.stream()).sorted(Stretch.TIME_ORDER).toList();
    List<List<Stretch>> rows = new ArrayList<>();
    int taken = 0;
    for (int first = 0; first < all.size(); first = Math.max(first + 1, taken)) {
      int start = first;
      int end = first;
      long bytes = 0;
      while (true) {
        if (end < all.size() && (isRun.contains(all.get(end)) || absorbs(bytes, all.get(end)))) {
          bytes += all.get(end++).bytes();
        } else if (start > taken && absorbs(bytes, all.get(start - 1))) {
          bytes += all.get(--start).bytes();
        } else {
          break;
        }
      }
      if (start < end) {
        rows.add(all.subList(start, end));
        taken = end;
      }
    }
    return rows;
  }

  private boolean absorbs(long newBytes, Stretch slice) {
    return newBytes > 0
        && (double) Math.max(newBytes, slice.bytes()) < FULL_SLICE * goal.sliceBytes()
        && (double) slice.bytes() <= 1.1 * GROWTH * (double) newBytes;
  }

  private List<RewriteGroup> groups(List<Stretch> stretches, Settled settled, Set<Stretch> chosen) {
    RewriteGroup.Action action =
        goal.isZOrder() ? RewriteGroup.Action.ZORDER : RewriteGroup.Action.SORT;
    return stretches.stream()
        .map(group -> new RewriteGroup(action, group.files(), settled.endUnder(group, chosen)))
        .toList();
  }

  private static List<Stretch> filter(List<Stretch> stretches, Predicate<Stretch> keep) {
    return stretches.stream().filter(keep).toList();
  }

  /** What needs no rewrite for its own sake: data in its place, and late rows that lie over it. */
  private final class Settled {
    private final Timeline inPlace;
    private final Timeline late;

    Settled(List<Stretch> stretches, Predicate<Stretch> wide) {
      inPlace = new Timeline(filter(stretches, wide.negate()));
      late = new Timeline(filter(stretches, wide));
    }

    /**
     * New rows join the data of their time if that costs a bounded multiple of their size. A few
     * rows spread over years would cost the whole table, so they gather in late files until it
     * does.
     */
    Set<Stretch> withThoseDisturbedBy(Collection<Stretch> loose) {
      Set<Stretch> chosen = new LinkedHashSet<>(loose);
      for (Stretch run : runs(loose)) {
        List<Stretch> under = inPlace.overlapping(run.range(), goal.slack());
        List<Stretch> over = new ArrayList<>(late.overlapping(run.range(), goal.slack()));
        over.removeIf(other -> other.range().width() > 2 * run.range().width());
        if ((double) Stretch.bytes(under) <= allowance(run.bytes() + Stretch.bytes(over))) {
          chosen.addAll(under);
          chosen.addAll(over);
        } else {
          over.sort(Comparator.comparingLong(other -> other.bytes()));
          long gathered = run.bytes();
          for (Stretch other : over) {
            if (other.bytes() <= GROWTH * gathered && (double) other.bytes() < goal.sliceBytes()) {
              chosen.add(other);
              gathered += other.bytes();
            }
          }
        }
      }
      return chosen;
    }

    private double allowance(long strayBytes) {
      return goal.effort() == Effort.THRIFTY
          ? 3.0 * (double) strayBytes
          : Math.max(10.0 * (double) strayBytes, 3 * goal.sliceBytes());
    }

    /** Where the data ends that stays in place beneath a group. */
    OptionalLong endUnder(Stretch group, Set<Stretch> chosen) {
      return inPlace.overlapping(group.range(), goal.slack()).stream()
          .filter(stretch -> !chosen.contains(stretch))
          .mapToLong(stretch -> stretch.range().max() + 1)
          .max();
    }
  }
}
