package io.deltalayout.table;

import java.util.List;
import java.util.OptionalLong;

/**
 * A file's statistics for the columns that a {@link StatsReader} was asked for, in that order.
 *
 * @param rows includes rows that a deletion vector hides
 */
public record FileStats(OptionalLong rows, List<LoggedStats> columns) {
  public FileStats {
    columns = List.copyOf(columns);
  }
}
