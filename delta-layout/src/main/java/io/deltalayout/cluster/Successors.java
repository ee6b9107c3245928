package io.deltalayout.cluster;

import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides which of the files that an UPDATE, DELETE or MERGE rewrites share a new file. */
public final class Successors {
  /** About what a column takes in a file with no rows. A file under twice that is mostly footer. */
  private static final long EMPTY_COLUMN_BYTES = 300;

  private static final long MAX_TINY_RUN_BYTES = ByteSize.MB;

  private Successors() {}

  /**
   * Each file has its own, except that neighbours share one if they are tiny, or together small
   * beside the largest. So a filter on time reads little more, and the files of earlier upserts do
   * not pile up.
   *
   * @return in ingestion order, within each partition
   */
  public static List<List<DataFile>> of(List<DataFile> files, int columns) {
    long tinyBytes = 2 * EMPTY_COLUMN_BYTES * (columns + 1);
    long smallBytes = files.stream().mapToLong(DataFile::bytes).max().orElse(0) / 2;
    List<List<DataFile>> groups = new ArrayList<>();
    Map<PartitionKey, List<DataFile>> open = new HashMap<>();
    Map<PartitionKey, Long> openBytes = new HashMap<>();
    for (DataFile file : files.stream().sorted(FileTags.INGESTION_ORDER).toList()) {
      List<DataFile> group = open.get(file.partition());
      long bytes = openBytes.merge(file.partition(), file.bytes(), Long::sum);
      DataFile last = group == null ? file : group.get(group.size() - 1);
      boolean areTiny =
          Math.max(file.bytes(), last.bytes()) < tinyBytes && bytes <= MAX_TINY_RUN_BYTES;
      if (group == null
          || !(areTiny || bytes <= smallBytes)
          || isClustered(file)
          || isClustered(last)) {
        group = new ArrayList<>();
        groups.add(group);
        open.put(file.partition(), group);
        openBytes.put(file.partition(), file.bytes());
      }
      group.add(file);
    }
    return groups;
  }

  public static boolean isClustered(DataFile file) {
    return FileTags.generation(file).isPresent() || FileTags.isZOrdered(file);
  }
}
