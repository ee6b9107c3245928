package io.deltalayout.table;

import java.io.Serializable;
import java.util.List;

/**
 * A leaf of the schema: a top-level column or a struct's field. Arrays and maps are leaves.
 *
 * @param physicalPath the names in data files, statistics and partition values, which column
 *     mapping makes differ from {@code path}
 */
public record TableColumn(List<String> path, List<String> physicalPath, ColumnKind type)
    implements Serializable {
  public TableColumn {
    path = List.copyOf(path);
    physicalPath = List.copyOf(physicalPath);
  }

  /** A top-level column of a table without column mapping. */
  public static TableColumn of(String name, ColumnKind type) {
    return new TableColumn(List.of(name), List.of(name), type);
  }

  /** For people to read. Statements use {@link #sqlName}. */
  public String name() {
    return String.join(".", path);
  }

  public String sqlName() {
    return SqlText.path(path);
  }
}
