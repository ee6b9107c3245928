package io.deltalayout.spark.internal.optimize;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Overlap;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.ops.optimize.ClusteringReport;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Measures how well a table is clustered, from its log. */
public final class ClusteringMeasure {
  private ClusteringMeasure() {}

  /**
   * Measures some columns.
   *
   * @param names if none: those that the table is clustered by, or else all that have bounds
   */
  public static ClusteringReport of(TableRef table, List<String> names) {
    Optimize optimize = Optimize.prepare(table, OptimizeRequest.DEFAULT);
    TableState info = optimize.table();
    List<TableColumn> columns =
        new ArrayList<>(names.isEmpty() ? clusteredBy(optimize) : List.of());
    names.forEach(list -> paths(info, list).forEach(path -> columns.add(column(info, path))));
    Map<TableColumn, Overlap> overlaps = new LinkedHashMap<>();
    columns.forEach(column -> overlaps.put(column, Overlap.of(column, optimize.files())));
    boolean isOurs = new OptimizeSettings(table.spark()).appliesTo(info);
    double ratio = optimize.wholePlan().clusteringRatio();
    return new ClusteringReport(overlaps, isOurs ? Optional.of(ratio) : Optional.empty());
  }

  private static List<TableColumn> clusteredBy(Optimize optimize) {
    TableState info = optimize.table();
    List<TableColumn> keys = new ArrayList<>(optimize.plan().goal().keys());
    keys.addAll(FileTags.zorderColumns(info, optimize.files()));
    return keys.isEmpty()
        ? info.dataColumns().stream().filter(column -> column.type().hasBounds()).toList()
        : keys;
  }

  private static List<List<String>> paths(TableState table, String list) {
    try {
      return SqlText.columnPaths(list);
    } catch (IllegalArgumentException e) {
      throw new LayoutException(
          "Cannot measure '%s' in %s: %s.".formatted(list, table.name(), e.getMessage()), e);
    }
  }

  private static TableColumn column(TableState table, List<String> path) {
    Optional<TableColumn> column = table.schema().find(path).filter(table.dataColumns()::contains);
    if (column.isEmpty()) {
      throw LayoutException.of(
          "Cannot measure %s in %s: name a column, or a struct's field, that is no partition column.",
          String.join(".", path), table.name());
    }
    return column.get();
  }
}
