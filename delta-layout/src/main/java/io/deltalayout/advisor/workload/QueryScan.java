package io.deltalayout.advisor.workload;

import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One read of a table by a query.
 *
 * @param table its dotted name or its path; empty for a bare filter, which applies to any table
 *     that has the columns
 * @param alias what qualifies its columns in {@code condition}
 */
public record QueryScan(String table, String alias, Criterion condition) {
  /** Spark cuts the paths in its plans short. */
  private static final String CUT = "...";

  boolean names(TableState info) {
    String path = withoutScheme(info.location());
    if (table.endsWith(CUT)) {
      return path.startsWith(withoutScheme(table.substring(0, table.length() - CUT.length())));
    } else if (table.contains("/")) {
      return path.equals(withoutScheme(table));
    }
    String name = lastPart(table, '.');
    return name.equalsIgnoreCase(lastPart(path, '/'))
        || name.equalsIgnoreCase(lastPart(info.name(), '.').replace("`", ""));
  }

  /** Finds a comparison's column, unless it is another table's. */
  public Optional<TableColumn> resolve(List<String> column, TableState info) {
    List<String> unqualified = column.subList(1, column.size());
    boolean qualified = !unqualified.isEmpty() && column.get(0).equalsIgnoreCase(alias);
    List<String> path = qualified ? unqualified : column;
    boolean pseudo =
        path.get(0).equalsIgnoreCase(TimePartitioning.PARTITION_TIME)
            || path.get(0).equalsIgnoreCase(TimePartitioning.PARTITION_DATE);
    return info.schema()
        .find(path)
        .or(() -> pseudo ? info.schema().find(TimePartitioning.DATE_COLUMN) : Optional.empty());
  }

  Stream<TableColumn> columnsOf(TableState info) {
    return condition
        .leaves(Criterion.Comparison.class)
        .flatMap(leaf -> resolve(leaf.column(), info).stream());
  }

  boolean filtersColumnsOf(TableState info) {
    return columnsOf(info).findAny().isPresent();
  }

  private static String withoutScheme(String location) {
    return location.replaceFirst("^\\w+:", "").replaceFirst("^/+", "/").replaceFirst("/$", "");
  }

  private static String lastPart(String text, char separator) {
    return text.substring(text.lastIndexOf(separator) + 1);
  }
}
