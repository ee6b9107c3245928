package io.deltalayout.spark.internal.write;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.spark.internal.catalyst.Routes;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.optimize.Rewrite;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.RowTracking;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** Rewrites a group through Delta's own reader and writer, which take any table and any size. */
public final class RowRewriter {
  private static final String PLACE = "__layout_place";
  private static final String WITHIN = "__layout_within";

  private final TableRef table;

  private final Snapshot snapshot;
  private final Goal goal;
  private final SparkSession spark;

  public RowRewriter(TableRef table, Snapshot snapshot, Goal goal) {
    this.table = table;
    this.snapshot = snapshot;
    this.goal = goal;
    this.spark = writingSession(table.spark(), goal.sizes().targetBytes());
  }

  /** The user's settings, over defaults that let Parquet's own indexes skip. */
  private static SparkSession writingSession(SparkSession user, long targetBytes) {
    SparkSession session = user.newSession();
    SQLConf conf = session.sessionState().conf();
    long rowGroupBytes = Math.min(Math.max(targetBytes / 8, 4 * ByteSize.MB), 32 * ByteSize.MB);
    Configuration cluster = user.sparkContext().hadoopConfiguration();
    Map.of(
            SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key(),
            "TIMESTAMP_MICROS",
            "parquet.block.size",
            Long.toString(rowGroupBytes),
            "parquet.page.row.count.limit",
            "8192")
        .forEach((key, value) -> conf.setConfString(key, cluster.get(key, value)));
    Scala.javaMap(user.conf().getAll()).forEach(conf::setConfString);

    return session;
  }

  /** Call on a thread of its own: it changes the thread's active session, where Delta looks. */
  public List<AddFile> rewrite(RewriteGroup group, List<LiveFile> files) {
    SparkSession.setActiveSession(spark);
    List<AddFile> actions = files.stream().map(LiveFile::action).toList();
    Dataset<Row> data =
        RowTracking.preserveRowTrackingColumns(FileRows.of(snapshot, actions), snapshot);
    CurveSpec curve = CurveSpec.of(goal, group);
    if (curve.keys().isEmpty()) {
      return write(inOldOrder(data, group.files()), Map.of());
    }
    long rows = Rewrite.liveRows(files).orElseGet(data::count);
    // Rows with equal keys all go to one task, however many they are.
    long limit = spark.sessionState().conf().maxRecordsPerFile();
    long mostRows = Math.min(2 * curve.shape(rows).fileRows(), limit > 0 ? limit : Long.MAX_VALUE);
    return write(
        alongCurve(data, Math.max(1, rows), curve),
        Map.of(DeltaOptions.MAX_RECORDS_PER_FILE(), Long.toString(mostRows)));
  }

  /** Spark reads files by size, so their order has to be restored. */
  private Dataset<Row> inOldOrder(Dataset<Row> data, List<DataFile> files) {
    Map<String, Long> starts = new HashMap<>();
    long bytes = 0;
    for (DataFile file : files) {
      starts.put(file.path().substring(file.path().lastIndexOf('/') + 1), bytes);
      bytes += file.bytes();
    }
    UDF1<String, Long> startOfFile = starts::get;
    Column metadata = DeltaTableUtils.getFileMetadataColumn(data);
    Column split =
        functions
            .udf(startOfFile, DataTypes.LongType)
            .apply(metadata.getField("file_name"))
            .plus(metadata.getField("file_block_start"));
    return sorted(
        data.withColumns(Map.of(PLACE, split, WITHIN, functions.monotonically_increasing_id()))
            .coalesce(1));
  }

  private Dataset<Row> alongCurve(Dataset<Row> data, long rows, CurveSpec curve) {
    RowCells cells = RowCells.draw(data, rows, curve);
    Column[] keys = RowCells.keys(curve);
    int[] fileOfCell = cells.files();
    int[] routes = Routes.to(fileOfCell[fileOfCell.length - 1] + 1);
    // The sample of a huge group is too thin to draw its pages, so one key orders each cell.
    Column within = keys[Math.min(curve.timed() ? 1 : 0, keys.length - 1)];
    return sorted(
        data.withColumns(
                Map.of(PLACE, integerFunction(cells, functions.struct(keys)), WITHIN, within))
            .repartition(
                routes.length,
                integerFunction((Integer cell) -> routes[fileOfCell[cell]], functions.col(PLACE))));
  }

  private static <T> Column integerFunction(UDF1<T, Integer> function, Column argument) {
    return functions.udf(function, DataTypes.IntegerType).apply(argument);
  }

  /** The partition columns lead, or else Delta's writer would sort again by them alone. */
  private Dataset<Row> sorted(Dataset<Row> data) {
    Stream<String> names =
        Stream.concat(
            Scala.<String>list(snapshot.metadata().partitionColumns()).stream(),
            Stream.of(PLACE, WITHIN));
    return data.sortWithinPartitions(
            names.map(SqlText::identifier).map(functions::col).toArray(Column[]::new))
        .drop(PLACE, WITHIN);
  }

  private List<AddFile> write(Dataset<Row> data, Map<String, String> options) {
    OptimisticTransaction writer =
        snapshot.deltaLog().startTransaction(table.table().catalogTable(), Option.apply(snapshot));
    DeltaOptions delta = new DeltaOptions(Scala.map(options), spark.sessionState().conf());
    return Scala.<FileAction>list(
            writer.writeFiles(data, Option.apply(delta), true, Scala.emptySeq()))
        .stream()
        .map(AddFile.class::cast)
        .toList();
  }
}
