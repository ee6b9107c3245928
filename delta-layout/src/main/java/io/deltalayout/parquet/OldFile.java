package io.deltalayout.parquet;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A data file to rewrite.
 *
 * @param fills for the top-level columns, by physical name, whose values the file may not hold
 */
public record OldFile(DataFile entry, Map<String, Fill> fills) implements Serializable {
  /** With the values of its partition columns, which it may lack or hold wrongly. */
  public static OldFile of(DataFile entry, PartitionScheme partitioning, Rule rule) {
    Map<String, Fill> fills = new HashMap<>();
    for (TableColumn column : partitioning.columns()) {
      fills.put(
          column.physicalPath().get(0),
          new Fill(entry.partition().values().get(fills.size()), rule));
    }
    return new OldFile(entry, fills);
  }

  public OldFile with(String column, Fill fill) {
    Map<String, Fill> all = new HashMap<>(fills);
    all.put(column, fill);
    return new OldFile(entry, all);
  }

  /**
   * * A value that readers take from the log.
   *
   * @param value as a partition value is spelled
   */
  public record Fill(@Nullable String value, Rule rule) implements Serializable {}

  public enum Rule {
    /** Whatever the file holds is ignored. */
    INSTEAD,
    WHERE_NULL,
    /** Where the file has no value, the row's position is added to this one. */
    NUMBERING
  }
}
