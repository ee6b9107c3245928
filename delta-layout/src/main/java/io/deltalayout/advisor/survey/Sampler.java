package io.deltalayout.advisor.survey;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.table.DataFile;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/**
 * Keeps a bounded sample of files by priority sampling, which favours large files and still gives
 * unbiased totals. A file's luck comes from its path, so the same table gives the same sample.
 */
final class Sampler {
  private static final int MOST_FILES = 10_000;

  /** Holds the sample of a table with statistics on hundreds of columns to about 100 MB. */
  private static final long MOST_STATS_CHARS = 100_000_000;

  private record Entry(DataFile file, double priority) {}

  private final PriorityQueue<Entry> kept =
      new PriorityQueue<>(Comparator.comparingDouble(Entry::priority));
  private double highestDropped;
  private long statsChars;

  void offer(DataFile file) {
    double luck = new SplittableRandom(file.path().hashCode()).nextDouble();
    double priority = Math.max(file.bytes(), 1) / (1 - luck);
    if (priority <= highestDropped) {
      return;
    }
    kept.add(new Entry(file, priority));
    statsChars += statsChars(file);
    while (kept.size() > MOST_FILES || statsChars > MOST_STATS_CHARS) {
      Entry dropped = kept.remove();
      highestDropped = dropped.priority();
      statsChars -= statsChars(dropped.file());
    }
  }

  private static int statsChars(DataFile file) {
    return file.statsJson().orElse("").length();
  }

  List<SampledFile> files() {
    return kept.stream()
        .map(Entry::file)
        .sorted(FileTags.INGESTION_ORDER)
        .map(file -> new SampledFile(file, Math.max((double) file.bytes(), highestDropped)))
        .toList();
  }
}
