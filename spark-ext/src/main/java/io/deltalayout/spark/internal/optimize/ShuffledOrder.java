package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Rdds;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.write.FileRows;
import io.deltalayout.spark.internal.write.StockWriter;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Has Spark order a group's rows for Delta's writer, which takes any table and any size. */
record ShuffledOrder(SparkSession spark, Snapshot snapshot, Goal goal, StockWriter writer) {
  private static final String PLACE = "__layout_place";
  private static final String WITHIN = "__layout_within";

  List<WrittenFile> rewrite(
      RewriteGroup group, List<LiveFile> files, List<@Nullable String> partition) {
    SparkSession.setActiveSession(spark);
    Map<String, Long> order = new HashMap<>();
    files.forEach(file -> order.put(file.file().path(), (long) order.size()));
    Dataset<Row> data =
        FileRows.toRewrite(snapshot, files, file -> Objects.requireNonNull(order.get(file.path())));
    CurveSpec curve = CurveSpec.of(goal, group);
    // These let Parquet's own indexes skip.
    long rowGroupBytes =
        Math.min(Math.max(goal.sizes().targetBytes() / 8, 4 * ByteSize.MB), 32 * ByteSize.MB);
    Map<String, String> defaults = new HashMap<>(Map.of("parquet.page.row.count.limit", "8192"));
    defaults.put("parquet.block.size", Long.toString(rowGroupBytes));
    if (curve.keys().isEmpty()) {
      return writer.rearrange(inOldOrder(data), Optional.of(partition), Map.of(), defaults);
    }
    long rows = DataFile.liveRows(group.files()).orElseGet(data::count);
    // Rows with equal keys all go to one task, however many they are.
    long limit = spark.sessionState().conf().maxRecordsPerFile();
    long mostRows = Math.min(2 * curve.shape(rows).fileRows(), limit > 0 ? limit : Long.MAX_VALUE);
    return writer.rearrange(
        alongCurve(data, Math.max(1, rows), curve),
        Optional.of(partition),
        Map.of(DeltaOptions.MAX_RECORDS_PER_FILE(), Long.toString(mostRows)),
        defaults);
  }

  /** Spark reads files by size, so their order has to be restored. */
  private Dataset<Row> inOldOrder(Dataset<Row> data) {
    Column split =
        functions.struct(
            FileRows.numberOf(data),
            DeltaTableUtils.getFileMetadataColumn(data).getField("file_block_start"));
    return sorted(
        data.withColumns(Map.of(PLACE, split, WITHIN, functions.monotonically_increasing_id()))
            .coalesce(1));
  }

  private Dataset<Row> alongCurve(Dataset<Row> data, long rows, CurveSpec curve) {
    RowCells cells = RowCells.draw(data, rows, curve);
    Column[] keys = RowCells.keys(curve);
    int[] fileOfCell = cells.files();
    int[] routes = Rdds.routesTo(fileOfCell[fileOfCell.length - 1] + 1);
    // The sample of a huge group is too thin to draw its pages, so one key orders each cell.
    Column within = keys[Math.min(curve.timed() ? 1 : 0, keys.length - 1)];
    Column place = integerFunction(cells, functions.struct(keys));
    Column route =
        integerFunction((Integer cell) -> routes[fileOfCell[cell]], functions.col(PLACE));
    return sorted(
        data.withColumns(Map.of(PLACE, place, WITHIN, within)).repartition(routes.length, route));
  }

  private static <T> Column integerFunction(UDF1<T, Integer> function, Column argument) {
    return functions.udf(function, DataTypes.IntegerType).apply(argument);
  }

  /** The partition columns lead, or else Delta's writer would sort again by them alone. */
  private Dataset<Row> sorted(Dataset<Row> data) {
    List<String> names = Scala.list(snapshot.metadata().partitionColumns());
    names.addAll(List.of(PLACE, WITHIN));
    Column[] order = names.stream().map(Plans::named).toArray(Column[]::new);
    return data.sortWithinPartitions(order).drop(PLACE, WITHIN);
  }
}
