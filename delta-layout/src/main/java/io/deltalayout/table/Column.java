package io.deltalayout.table;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A leaf of the schema: a top-level column or a struct's field. Arrays and maps are leaves.
 *
 * @param physicalPath the names in data files, statistics and partition values, which column
 *     mapping makes differ from {@code path}
 */
public record Column(List<String> path, List<String> physicalPath, ColumnType type)
    implements Serializable {
  public Column {
    path = List.copyOf(path);
    physicalPath = List.copyOf(physicalPath);
  }

  /** A top-level column of a table without column mapping. */
  public static Column of(String name, ColumnType type) {
    return new Column(List.of(name), List.of(name), type);
  }

  /** For people to read. Statements use {@link #sqlName}. */
  public String name() {
    return String.join(".", path);
  }

  public String sqlName() {
    return path.stream().map(SqlText::identifier).collect(Collectors.joining("."));
  }
}
