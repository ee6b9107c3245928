package io.deltalayout.advisor;

import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.FileSummary;
import io.deltalayout.advisor.survey.PartitionSize;
import io.deltalayout.advisor.survey.Span;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The shape of a table, cut down to what a chart can show.
 *
 * @param partitions from the largest down; of more than 120, that many at even ranks
 * @param fileSizes how many files are under each power of two, and not under the one before
 * @param timeRanges in order of arrival; of more than 200 files, that many at even steps
 */
public record Histograms(
    List<NamedSize> partitions,
    long minPartitionBytes,
    SortedMap<Long, Long> fileSizes,
    long targetFileBytes,
    Optional<TableColumn> timeColumn,
    List<Span> timeRanges) {
  private static final int MOST_PARTITIONS = 120;
  private static final int MOST_RANGES = 200;

  public record NamedSize(String name, long bytes) {}

  static Histograms of(Assessment facts) {
    Survey survey = facts.survey();
    List<PartitionSize> bySize =
        survey.partitions().stream()
            .limit(survey.partitionCount())
            .sorted(Comparator.comparingLong(PartitionSize::bytes).reversed())
            .toList();
    PartitionScheme partitioning = survey.table().partitioning();
    SortedMap<Long, Long> fileSizes = new TreeMap<>();
    for (FileSummary file : survey.files()) {
      fileSizes.merge(Long.highestOneBit(Math.max(1, file.bytes())) << 1, 1L, Long::sum);
    }
    Optional<ColumnSpread> time = facts.whatIf().time();
    List<Span> ranges =
        IntStream.range(0, survey.sample().size())
            .mapToObj(i -> time.flatMap(spread -> spread.spanOf(i)).filter(Span::isFinite))
            .flatMap(Optional::stream)
            .toList();
    return new Histograms(
        evenly(bySize, MOST_PARTITIONS).stream()
            .map(
                size -> new NamedSize(partitioning.idOf(size.partition()).orElse(""), size.bytes()))
            .toList(),
        facts.limit(Threshold.MIN_PARTITION_SIZE),
        fileSizes,
        facts.whatIf().targetFileBytes(),
        time.map(ColumnSpread::column),
        evenly(ranges, MOST_RANGES));
  }

  private static <T> List<T> evenly(List<T> items, int most) {
    return items.size() <= most
        ? items
        : IntStream.range(0, most)
            .mapToObj(i -> items.get((int) ((long) i * (items.size() - 1) / (most - 1))))
            .toList();
  }
}
