package io.deltalayout.cluster;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Files of one partition that are replaced together.
 *
 * @param files for a merge, in the order that their rows keep
 * @param lateBefore earlier rows lie among files that stay, and get files of their own
 */
public record RewriteGroup(Action action, List<DataFile> files, OptionalLong lateBefore) {
  public enum Action {
    /** Joins the files into one and keeps the order of their rows. */
    MERGE,
    /** Orders the rows by the time column. */
    SORT,
    ZORDER
  }

  public RewriteGroup {
    files = List.copyOf(files);
  }

  public static RewriteGroup of(Action action, List<DataFile> files) {
    return new RewriteGroup(action, files, OptionalLong.empty());
  }

  public PartitionKey partition() {
    return files.get(0).partition();
  }

  public long bytes() {
    return DataFile.bytes(files);
  }

  /** About how many bytes the new files take. */
  public long liveBytes() {
    return files.stream().mapToLong(FileSizes::liveBytes).sum();
  }

  /** About how many files it leaves. */
  public long outputFiles(Goal goal) {
    return action == Action.MERGE ? 1 : goal.sizes().filesFor(liveBytes());
  }

  /** The tags for the new files. Each call starts a new generation. */
  public Map<String, String> outputTags(Goal goal) {
    return action == Action.MERGE ? FileTags.inherited(files) : FileTags.clustered(files, goal);
  }
}
