package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.FileSummary;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.table.PartitionKey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What OPTIMIZE would do about small files and deleted rows, within the present partitions.
 *
 * @param smallFiles those that have a small neighbour to merge with
 */
public record Compaction(long smallFiles, long filesRemoved, long bytesToRewrite) {

  /** Merges each run of small files that arrived in one partition with no large one between. */
  static Compaction of(Survey survey, FileSizes sizes) {
    Map<PartitionKey, List<FileSummary>> partitions =
        survey.files().stream().collect(Collectors.groupingBy(FileSummary::partition));
    Compaction total = new Compaction(0, 0, 0);
    for (List<FileSummary> files : partitions.values()) {
      files.sort(Comparator.comparingLong(FileSummary::arrivedAtMillis));
      int start = 0;
      while (start < files.size()) {
        int end = start + 1;
        while (end < files.size()
            && isSmall(files.get(start), sizes)
            && isSmall(files.get(end), sizes)) {
          end++;
        }
        total = total.plus(files.subList(start, end), sizes);
        start = end;
      }
    }
    return total;
  }

  private Compaction plus(List<FileSummary> run, FileSizes sizes) {
    if (run.size() == 1) {
      FileSummary file = run.get(0);
      return file.deletedShare() > sizes.maxDeletedShare()
          ? new Compaction(smallFiles, filesRemoved, bytesToRewrite + file.bytes())
          : this;
    }
    long bytes = run.stream().mapToLong(FileSummary::bytes).sum();
    return new Compaction(
        smallFiles + run.size(),
        filesRemoved + run.size() - sizes.filesFor(bytes),
        bytesToRewrite + bytes);
  }

  private static boolean isSmall(FileSummary file, FileSizes sizes) {
    return file.bytes() < smallBelow(sizes.targetBytes());
  }

  /** Two larger files would not fit into one. */
  public static long smallBelow(long targetFileBytes) {
    return targetFileBytes / 2;
  }
}
