package io.deltalayout.advisor;

import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.stream.IntStream;

/** The columns that a table's settings make Delta keep statistics for. */
final class StatisticsColumns {
  static final String LISTED = "delta.dataSkippingStatsColumns";
  private static final String COUNTED = "delta.dataSkippingNumIndexedCols";

  private StatisticsColumns() {}

  static List<TableColumn> of(TableState table) {
    String listed = table.properties().get(LISTED);
    if (listed == null) {
      int count = Integer.parseInt(table.properties().getOrDefault(COUNTED, "32").strip());
      return table.dataColumns().stream().limit(count < 0 ? Integer.MAX_VALUE : count).toList();
    }
    List<List<String>> paths = listed.isBlank() ? List.of() : SqlText.columnPaths(listed);
    return table.dataColumns().stream()
        .filter(column -> paths.stream().anyMatch(path -> holds(path, column)))
        .toList();
  }

  /** A listed struct stands for all of its fields. */
  private static boolean holds(List<String> listed, TableColumn column) {
    return listed.size() <= column.path().size()
        && IntStream.range(0, listed.size())
            .allMatch(i -> listed.get(i).equalsIgnoreCase(column.path().get(i)));
  }
}
