package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.table.PartitionKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a copy will add to the target and remove from it.
 *
 * @param files in ingestion order
 * @param keepsLayout whether the files keep the ingestion times and clustering that they have in
 *     the source; otherwise their rows arrive now, as an insert's do
 */
record CopyPlan(List<PlannedFile> files, List<LiveFile> removed, boolean keepsLayout) {
  /**
   * A file of the source and its place in the target.
   *
   * @param partitionValues as the target's log will have them
   * @param rows that are not deleted
   * @param obstacle why it must be rewritten
   */
  record PlannedFile(
      LiveFile source,
      Map<String, @Nullable String> partitionValues,
      PartitionKey partition,
      long rows,
      Optional<String> obstacle) {}

  List<PlannedFile> moved() {
    return files.stream().filter(file -> file.obstacle().isEmpty()).toList();
  }

  List<PlannedFile> rewritten() {
    return files.stream().filter(file -> file.obstacle().isPresent()).toList();
  }

  boolean isEmpty() {
    return files.isEmpty() && removed.isEmpty();
  }
}
