package io.deltalayout.spark.internal.optimize;

import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.table.StatsReader;
import java.util.List;
import java.util.OptionalLong;

/** A group's files and the files written to replace them. */
public record Rewrite(List<LiveFile> removed, List<LiveFile> added, Method method) {
  /** How rows got from the old files to the new ones. */
  public enum Method {
    /** Row groups were appended unread. */
    STITCHED,
    /** One task moved the rows a column at a time. */
    REORDERED,
    /** Spark read the rows, shuffled them if their order changed, and Delta's writer wrote them. */
    REWRITTEN
  }

  public Rewrite {
    removed = List.copyOf(removed);
    added = List.copyOf(added);
  }

  /** The rows of these files that no deletion vector hides; empty if the log lacks a count. */
  public static OptionalLong liveRows(List<LiveFile> files) {
    long rows = 0;
    for (LiveFile live : files) {
      OptionalLong count = StatsReader.rows(live.file());
      if (count.isEmpty()) {
        return count;
      }
      rows += count.getAsLong() - live.file().deletedRows();
    }
    return OptionalLong.of(rows);
  }
}
