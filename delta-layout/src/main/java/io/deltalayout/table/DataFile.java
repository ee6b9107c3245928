package io.deltalayout.table;

import java.io.Serializable;
import java.net.URI;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.hadoop.fs.Path;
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

  /** Where a path of the log leads. */
  public static Path locate(Path table, String logPath) {
    return new Path(table, new Path(URI.create(logPath)));
  }

  public DataFile with(long bytes, long deletedRows, Map<String, String> tags) {
    return new DataFile(path, bytes, modifiedAtMillis, partition, stats, deletedRows, tags);
  }

  /** Empty if the log has no count. */
  public OptionalLong liveRows() {
    return StatsReader.rows(this).stream().map(rows -> rows - deletedRows).findAny();
  }

  /** Empty if the log lacks the count of any. */
  public static OptionalLong liveRows(List<DataFile> files) {
    long[] counts = files.stream().flatMapToLong(file -> file.liveRows().stream()).toArray();
    return counts.length < files.size()
        ? OptionalLong.empty()
        : OptionalLong.of(Arrays.stream(counts).sum());
  }

  public static long bytes(Collection<DataFile> files) {
    return files.stream().mapToLong(file -> file.bytes).sum();
  }
}
