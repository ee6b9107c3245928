package io.deltalayout.table;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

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
  public static List<PartitionSummary> of(TableState table, Stream<DataFile> files) {
    Optional<Expiry> expiry = Expiry.of(table);
    Map<Optional<String>, PartitionSummary> byId =
        new TreeMap<>(Comparator.comparing(id -> id.orElse("")));
    files
        .map(file -> of(table, file, expiry))
        .forEach(file -> byId.merge(file.id, file, PartitionSummary::plus));
    return List.copyOf(byId.values());
  }

  private static PartitionSummary of(TableState table, DataFile file, Optional<Expiry> expiry) {
    return new PartitionSummary(
        table.partitioning().idOf(file.partition()),
        file.liveRows(),
        file.bytes(),
        1,
        file.deletedRows(),
        Instant.ofEpochMilli(file.modifiedAtMillis()),
        expiry.flatMap(policy -> policy.expiresAt(file.partition())));
  }

  private PartitionSummary plus(PartitionSummary other) {
    return new PartitionSummary(
        id,
        totalRows.isPresent() && other.totalRows.isPresent()
            ? OptionalLong.of(totalRows.getAsLong() + other.totalRows.getAsLong())
            : OptionalLong.empty(),
        totalBytes + other.totalBytes,
        totalFiles + other.totalFiles,
        deletedRows + other.deletedRows,
        lastModified.isAfter(other.lastModified) ? lastModified : other.lastModified,
        expiresAt);
  }
}
