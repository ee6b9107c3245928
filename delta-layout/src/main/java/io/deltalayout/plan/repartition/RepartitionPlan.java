package io.deltalayout.plan.repartition;

import io.deltalayout.plan.FileTask;
import io.deltalayout.table.DataFile;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which files keep their bytes through a change of partitioning, and how the others are rewritten.
 *
 * @param rewritten by the reason
 * @param tasks cover the same files
 */
public record RepartitionPlan(
    List<Reused> reused, Map<String, List<DataFile>> rewritten, List<FileTask> tasks) {
  /**
   * A file that gets a second name.
   *
   * @param partition as the log will spell its values
   */
  public record Reused(DataFile file, List<@Nullable String> partition, @Nullable String stats) {}
}
