package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.write.NewFile;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.PartitionScheme;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of files that cannot move unchanged. Delta's writer enforces the target's
 * constraints and fills in its generated and identity columns.
 *
 * <p>That writer reads TIMESTAMP partition values back from folder names in local time, which makes
 * one hour of the two that a clock repeats in autumn. So such hours are written apart, and each new
 * file gets the values of the files that it came from.
 */
final class Rewriter {
  private final CopyJob job;
  private final PartitionScheme partitioning;
  private final ZoneId zone;

  Rewriter(CopyJob job) {
    this.job = job;
    this.partitioning = job.targetInfo().partitioning();
    this.zone = Snapshots.sessionZone(job.spark());
  }

  List<AddFile> rewrite(List<PlannedFile> files) {
    Map<List<Boolean>, List<PlannedFile>> batches =
        files.stream().collect(Collectors.groupingBy(file -> inRepeatedHour(file.partition())));
    return batches.values().stream().flatMap(batch -> write(batch).stream()).toList();
  }

  private List<AddFile> write(List<PlannedFile> files) {
    Map<PartitionKey, PlannedFile> byLocalTime = new HashMap<>();
    files.forEach(file -> byLocalTime.put(inLocalTime(file.partition(), zone), file));
    List<AddFile> written = new ArrayList<>();
    Dataset<Row> rows = SourceRows.of(job, files);
    for (FileAction action :
        Scala.<FileAction>list(job.readingSource(() -> job.txn().writeFiles(rows)))) {
      AddFile file = (AddFile) action;
      DataFile described = Snapshots.dataFile(file, partitioning, zone);
      PlannedFile origin =
          byLocalTime.get(inLocalTime(described.partition(), DeltaShim.zoneOfFolders(zone)));
      if (origin == null) {
        throw job.refusal(
            "Delta wrote rows to partition %s, which is none of the source's. Use INSERT instead."
                .formatted(partitioning.idOf(described.partition()).orElseThrow()));
      }
      written.add(
          NewFile.action(
              file.path(),
              origin.partitionValues(),
              file.size(),
              file.modificationTime(),
              file.stats(),
              described.tags()));
    }
    return written;
  }

  private List<Boolean> inRepeatedHour(PartitionKey partition) {
    return IntStream.range(0, partition.values().size())
        .mapToObj(i -> time(partition, i).filter(t -> !t.equals(t.withEarlierOffsetAtOverlap())))
        .map(Optional::isPresent)
        .toList();
  }

  private PartitionKey inLocalTime(PartitionKey partition, ZoneId local) {
    List<@Nullable String> values = new ArrayList<>(partition.values());
    for (int i = 0; i < values.size(); i++) {
      values.set(
          i,
          time(partition, i)
              .map(t -> t.withZoneSameInstant(local).toLocalDateTime().toString())
              .orElse(values.get(i)));
    }
    return new PartitionKey(values);
  }

  private Optional<ZonedDateTime> time(PartitionKey partition, int column) {
    return Optional.ofNullable(partition.values().get(column))
        .filter(value -> partitioning.columns().get(column).type() == ColumnKind.TIMESTAMP)
        .map(value -> Instant.parse(value).atZone(zone));
  }
}
