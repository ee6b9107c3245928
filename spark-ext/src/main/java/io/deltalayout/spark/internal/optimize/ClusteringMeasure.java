package io.deltalayout.spark.internal.optimize;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Overlap;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.ops.optimize.ClusteringReport;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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
        names.isEmpty()
            ? clusteredBy(optimize)
            : names.stream()
                .flatMap(list -> paths(info, list).stream())
                .map(path -> column(info, path))
                .toList();
    Map<TableColumn, Overlap> overlaps = new LinkedHashMap<>();
    columns.forEach(column -> overlaps.put(column, Overlap.of(column, optimize.files())));
    return new ClusteringReport(
        overlaps,
        Optional.of(optimize.wholePlan().clusteringRatio())
            .filter(ratio -> new OptimizeSettings(table.spark()).appliesTo(info)));
  }

  private static List<TableColumn> clusteredBy(Optimize optimize) {
    TableState info = optimize.table();
    List<TableColumn> keys =
        Stream.concat(
                optimize.plan().goal().keys().stream(),
                FileTags.zorderColumns(info, optimize.files()).stream())
            .toList();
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
    return table
        .schema()
        .find(path)
        .filter(table.dataColumns()::contains)
        .orElseThrow(
            () ->
                new LayoutException(
                    "Cannot measure %s in %s: name a column, or a struct's field, that is no partition column."
                        .formatted(String.join(".", path), table.name())));
  }
}
