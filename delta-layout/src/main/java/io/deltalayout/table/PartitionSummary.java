package io.deltalayout.table;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/**
 * What one partition holds.
 *
 * @param id empty for an unpartitioned table
 * @param totalRows live rows; empty if the log lacks a file's count
 */
public record PartitionSummary(
    Optional<String> id,
    OptionalLong totalRows,
    long totalBytes,
    long totalFiles,
    long deletedRows,
    Instant lastModified,
    Optional<Instant> expiresAt) {
  /** One summary for each partition that has files, in the order of their ids. */
  public static List<PartitionSummary> of(TableInfo table, List<DataFile> files) {
    Optional<Expiry> expiry = Expiry.of(table);
    return files.stream()
        .collect(Collectors.groupingBy(file -> table.partitioning().idOf(file.partition())))
        .entrySet()
        .stream()
        .map(partition -> of(partition.getKey(), partition.getValue(), expiry))
        .sorted(Comparator.comparing(summary -> summary.id().orElse("")))
        .toList();
  }

  private static PartitionSummary of(
      Optional<String> id, List<DataFile> files, Optional<Expiry> expiry) {
    List<OptionalLong> counts = files.stream().map(StatsReader::rows).toList();
    long deleted = files.stream().mapToLong(DataFile::deletedRows).sum();
    return new PartitionSummary(
        id,
        counts.stream().allMatch(OptionalLong::isPresent)
            ? OptionalLong.of(counts.stream().mapToLong(OptionalLong::getAsLong).sum() - deleted)
            : OptionalLong.empty(),
        files.stream().mapToLong(DataFile::bytes).sum(),
        files.size(),
        deleted,
        Instant.ofEpochMilli(
            files.stream().mapToLong(DataFile::modifiedAtMillis).max().orElseThrow()),
        expiry.flatMap(policy -> policy.expiresAt(files.get(0).partition())));
  }
}
