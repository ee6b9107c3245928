package io.deltalayout.parquet;

import io.deltalayout.storage.WriteMethod;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A new data file that no commit names yet.
 *
 * @param path as the log will spell it, and so {@code partitionValues}
 * @param stats Delta's JSON
 */
public record WrittenFile(
    String path,
    List<@Nullable String> partitionValues,
    long bytes,
    long modifiedAtMillis,
    @Nullable String stats,
    Map<String, String> tags,
    WriteMethod method)
    implements Serializable {
  public WrittenFile withTags(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(tags);
    all.putAll(more);
    return new WrittenFile(path, partitionValues, bytes, modifiedAtMillis, stats, all, method);
  }
}
