package io.deltalayout.cluster;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.FileStats;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How far the ranges of one column overlap between files of the same partition. Ranges that only
 * touch do not overlap. Averages are over the files that have a range, and 0 if none has.
 *
 * @param averageDepth a file's depth is the most files, itself included, that cover one point of
 *     its range
 * @param averageOverlaps how many other files a file overlaps
 */
public record Overlap(
    long totalFiles,
    long filesWithoutStats,
    double averageDepth,
    long maxDepth,
    double averageOverlaps) {

  private record Range(Value min, Value max) {}

  public static Overlap of(TableColumn column, List<DataFile> files) {
    StatsReader reader = new StatsReader(List.of(column));
    Map<PartitionKey, List<Range>> partitions = new HashMap<>();
    long withoutStats = 0;
    for (DataFile file : files) {
      FileStats stats = reader.read(file);
      LoggedStats bounds = stats.columns().get(0);
      if (bounds.hasBounds() && bounds.min().get().compareTo(bounds.max().get()) <= 0) {
        partitions
            .computeIfAbsent(file.partition(), partition -> new ArrayList<>())
            .add(new Range(bounds.min().get(), bounds.max().get()));
      } else if (stats.rows().isEmpty() || !bounds.nulls().equals(stats.rows())) {
        withoutStats++;
      }
    }
    LongSummaryStatistics depths = new LongSummaryStatistics();
    LongSummaryStatistics overlaps = new LongSummaryStatistics();
    partitions.values().forEach(ranges -> measure(ranges, depths, overlaps));
    return new Overlap(
        files.size(),
        withoutStats,
        depths.getAverage(),
        Math.max(0, depths.getMax()),
        overlaps.getAverage());
  }

  /** Slot 2i stands for the i-th bound, and 2i + 1 for the values between it and the next. */
  private static void measure(
      List<Range> ranges, LongSummaryStatistics depths, LongSummaryStatistics overlaps) {
    Value[] bounds =
        ranges.stream().flatMap(r -> Stream.of(r.min, r.max)).sorted().toArray(Value[]::new);
    int slots = 2 * bounds.length;
    int[] first = new int[ranges.size()];
    int[] last = new int[ranges.size()];
    int[] startedBefore = new int[slots + 1];
    int[] endedBefore = new int[slots + 1];
    int[] constantFiles = new int[slots];
    for (int i = 0; i < first.length; i++) {
      // A search for equal values takes the same path, so it finds the same one among duplicates.
      int min = 2 * Arrays.binarySearch(bounds, ranges.get(i).min);
      int max = 2 * Arrays.binarySearch(bounds, ranges.get(i).max);
      first[i] = min == max ? min : min + 1;
      last[i] = min == max ? max : max - 1;
      startedBefore[first[i] + 1]++;
      endedBefore[last[i] + 1]++;
      constantFiles[min] += min == max ? 1 : 0;
    }
    // Leaves from index `slots` on; every other node holds the greater of its two children.
    int[] deepest = new int[2 * slots];
    for (int slot = 0; slot < slots; slot++) {
      startedBefore[slot + 1] += startedBefore[slot];
      endedBefore[slot + 1] += endedBefore[slot];
      int onlyTouching = Math.max(0, constantFiles[slot] - 1);
      deepest[slots + slot] = startedBefore[slot + 1] - endedBefore[slot] - onlyTouching;
    }
    for (int node = slots - 1; node > 0; node--) {
      deepest[node] = Math.max(deepest[2 * node], deepest[2 * node + 1]);
    }
    for (int i = 0; i < first.length; i++) {
      depths.accept(greatest(deepest, slots + first[i], slots + last[i] + 1));
      int itselfOrTouching = Math.max(1, constantFiles[first[i]]);
      overlaps.accept(startedBefore[last[i] + 1] - endedBefore[first[i]] - itselfOrTouching);
    }
  }

  private static int greatest(int[] tree, int from, int to) {
    int greatest = 0;
    for (int left = from, right = to; left < right; left = (left + 1) / 2, right /= 2) {
      greatest = Math.max(greatest, Math.max(tree[left], tree[right - 1]));
    }
    return greatest;
  }
}
