package io.deltalayout.table;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A live file of a snapshot.
 *
 * @param path as the log has it: URI-encoded, and relative to the table unless absolute
 * @param stats Delta's JSON, if the file has any: read it with a {@link StatsReader}
 * @param deletedRows how many rows its deletion vector hides
 */
public record DataFile(
    String path,
    long bytes,
    long modifiedAtMillis,
    PartitionKey partition,
    @Nullable String stats,
    long deletedRows,
    Map<String, String> tags)
    implements Serializable {
  public DataFile {
    tags = Map.copyOf(tags);
  }

  public Optional<String> statsJson() {
    return Optional.ofNullable(stats);
  }
}
