package io.deltalayout.spark.internal.optimize;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.spark.ops.optimize.ClusteringReport;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** {@code layout_clustering('t'[, 'a,b'])}. */
public final class ClusteringFunction implements TableFunction {
  @Override
  public String name() {
    return "layout_clustering";
  }

  @Override
  public StructType schema() {
    return StructType.fromDDL(
        "column_name STRING, total_files BIGINT, files_without_stats BIGINT, average_depth DOUBLE,"
            + " max_depth BIGINT, average_overlaps DOUBLE, clustering_ratio DOUBLE");
  }

  @Override
  public int optionalArguments() {
    return 1;
  }

  @Override
  public List<Row> rows(TableRef table, List<String> arguments) {
    ClusteringReport report = ClusteringReport.of(table, arguments);
    List<Row> rows = new ArrayList<>();
    report
        .columns()
        .forEach(
            (column, overlap) ->
                rows.add(
                    RowFactory.create(
                        column.name(),
                        overlap.totalFiles(),
                        overlap.filesWithoutStats(),
                        overlap.averageDepth(),
                        overlap.maxDepth(),
                        overlap.averageOverlaps(),
                        report.ratio().orElse(null))));
    return rows;
  }
}
