package io.deltalayout.advisor.survey;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * What one pass over a table's live files leaves: every file's size and partition, and the
 * statistics of a sample.
 *
 * @param partitions an unpartitioned table with data has one
 * @param sample in order of arrival; the whole table if that is small enough
 */
public record Survey(
    TableState table,
    List<FileSummary> files,
    List<PartitionSize> partitions,
    List<SampledFile> sample) {
  private static final Pattern LEADING_COUNT = Pattern.compile("\\{\"numRecords\":(\\d{1,18})[,}]");

  /**
   * Surveys a table.
   *
   * @param listing hands each live file to its argument
   */
  public static Survey of(TableState table, Consumer<Consumer<DataFile>> listing) {
    List<FileSummary> files = new ArrayList<>();
    Map<PartitionKey, PartitionSize> partitions = new HashMap<>();
    Sampler sampler = new Sampler();

    listing.accept(
        file -> {
          PartitionSize before = partitions.get(file.partition());
          FileSummary summary =
              summary(file, before == null ? file.partition() : before.partition());
          files.add(summary);
          partitions.merge(summary.partition(), PartitionSize.of(summary), PartitionSize::plus);
          sampler.offer(file);
        });
    return new Survey(
        table,
        Collections.unmodifiableList(files),
        List.copyOf(partitions.values()),
        sampler.files());
  }

  private static FileSummary summary(DataFile file, PartitionKey shared) {
    boolean isZOrdered = FileTags.isZOrdered(file);
    return new FileSummary(
        shared, file.bytes(), rowsOf(file), file.deletedRows(), arrivedAtMillis(file), isZOrdered);
  }

  /** Nearly every writer puts the count first, and a parser for each file would cost seconds. */
  private static long rowsOf(DataFile file) {
    Matcher leading = LEADING_COUNT.matcher(file.statsJson().orElse(""));
    return leading.lookingAt()
        ? Long.parseLong(leading.group(1))
        : StatsReader.rows(file).orElse(FileSummary.UNKNOWN);
  }

  static long arrivedAtMillis(DataFile file) {
    return FileTags.firstIngestedMicros(file) / 1000;
  }

  public long bytes() {
    return partitions.stream().mapToLong(PartitionSize::bytes).sum();
  }

  /** Live rows, if the log counts those of every file. */
  public OptionalLong rows() {
    return partitions.stream().allMatch(PartitionSize::hasRows)
        ? OptionalLong.of(partitions.stream().mapToLong(PartitionSize::countedRows).sum())
        : OptionalLong.empty();
  }

  /** The share of the bytes that deletion vectors hide. */
  public double deletedShare() {
    return files.stream().mapToDouble(file -> file.bytes() * file.deletedShare()).sum()
        / Math.max(1, bytes());
  }

  public List<DataFile> sampledFiles() {
    return sample.stream().map(SampledFile::file).toList();
  }

  public boolean isSampled() {
    return sample.size() < files.size();
  }

  /** Zero for an unpartitioned table. */
  public int partitionCount() {
    return table.partitioning().isPartitioned() ? partitions.size() : 0;
  }

  /** The partitions but those of the latest time or, lacking a time, the one written last. */
  public List<PartitionSize> settledPartitions() {
    List<TableColumn> columns = table.partitioning().columns();
    int time = IntStream.range(0, columns.size()).filter(this::isTime).findFirst().orElse(-1);
    if (time < 0) {
      PartitionSize last =
          partitions.stream()
              .max(Comparator.comparingLong(PartitionSize::lastArrivalMillis))
              .orElse(null);
      return partitions.stream().filter(size -> !size.equals(last)).toList();
    }
    List<String> times = partitions.stream().map(size -> timeKey(size.partition(), time)).toList();
    String latest = times.stream().max(Comparator.naturalOrder()).orElse("");
    return IntStream.range(0, times.size())
        .filter(i -> !times.get(i).equals(latest))
        .mapToObj(partitions::get)
        .toList();
  }

  private boolean isTime(int partitionColumn) {
    return table.partitioning().columns().get(partitionColumn).type().isTime();
  }

  /** Sorts as the time does, NULL first. */
  private String timeKey(PartitionKey partition, int column) {
    String value = partition.values().get(column);
    if (value == null) {
      return "";
    }
    return table.partitioning().timeOf(partition).map(TimePartition::id).orElse(value);
  }

  /** The upper median, so that a value under a limit means that more than half are. */
  public static long median(LongStream values) {
    long[] sorted = values.sorted().toArray();
    return sorted.length == 0 ? 0 : sorted[sorted.length / 2];
  }
}
