package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.delta.actions.AddFile;
import org.jspecify.annotations.Nullable;

/** A live file twice over: Delta's action for commits, and our model for planners. */
public record LiveFile(AddFile action, DataFile file) {
  public static List<DataFile> files(List<LiveFile> files) {
    return files.stream().map(LiveFile::file).toList();
  }

  public static List<AddFile> actions(List<LiveFile> files) {
    return files.stream().map(LiveFile::action).toList();
  }

  /** Finds again the files that a planner was given. */
  public static Function<DataFile, LiveFile> index(List<LiveFile> files) {
    Map<String, LiveFile> byPath = new HashMap<>();
    files.forEach(live -> byPath.put(live.file.path(), live));
    return file -> Objects.requireNonNull(byPath.get(file.path()));
  }

  /** As the log spells them, in the order of the columns. */
  public List<@Nullable String> partitionValues(PartitionScheme partitioning) {
    return partitioning.inOrder(Scala.javaMap(action.partitionValues()));
  }
}
