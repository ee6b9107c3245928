package io.deltalayout.spark.internal.copy;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.plan.copy.FileCompatibility;
import io.deltalayout.spark.internal.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.write.FileMover;
import io.deltalayout.spark.internal.write.NewFile;
import io.deltalayout.storage.FileTransfer;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.StatsReader;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.spark.sql.delta.actions.AddFile;

/** Moves the files of a plan that need no rewriting, and describes them for the target's log. */
final class MovedFiles {
  private final CopyJob job;
  private final CopyPlan plan;
  private final FileMover mover;

  MovedFiles(CopyJob job, CopyPlan plan) {
    this.job = job;
    this.plan = plan;
    this.mover =
        new FileMover(
            job.spark(), job.source().deltaLog(), job.txn().deltaLog(), job.targetMetadata());
  }

  Optional<FileTransfer.Method> expectedMethod() {
    return plan.moved().stream()
        .findFirst()
        .map(file -> mover.expectedMethod(job.locationOf(file.source())));
  }

  void move(BiConsumer<AddFile, FileTransfer.Method> receive) {
    List<PlannedFile> files = plan.moved();
    List<FileMover.Order> orders =
        files.stream()
            .map(
                file ->
                    new FileMover.Order(
                        job.locationOf(file.source()),
                        file.source().file().bytes(),
                        file.partitionValues()))
            .toList();
    List<FileMover.Moved> moved = job.readingSource(() -> mover.move(orders));
    Instant now = Instant.now();
    for (int i = 0; i < files.size(); i++) {
      PlannedFile file = files.get(i);
      DataFile source = file.source().file();
      // A microsecond apart, so that files which arrive now keep the order that they had.
      Map<String, String> tags = tags(source, ChronoUnit.MICROS.between(Instant.EPOCH, now) + i);
      receive.accept(
          NewFile.action(
              moved.get(i).path(),
              file.partitionValues(),
              source.bytes(),
              now.toEpochMilli(),
              stats(file),
              tags),
          moved.get(i).method());
    }
  }

  /** Row tracking needs every file's row count. */
  private static String stats(PlannedFile file) {
    DataFile source = file.source().file();
    return StatsReader.rows(source).isPresent()
        ? source.statsJson().orElseThrow()
        : "{\"numRecords\":" + file.rows() + "}";
  }

  private Map<String, String> tags(DataFile source, long arrivalMicros) {
    Map<String, String> tags = new HashMap<>(source.tags());
    tags.keySet().retainAll(Set.of(FileCompatibility.ICEBERG_TAG));
    tags.putAll(
        plan.keepsLayout()
            ? FileTags.inherited(List.of(source))
            : Map.of("INSERTION_TIME", Long.toString(arrivalMicros)));
    return tags;
  }
}
