package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTable;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.delta.sources.DeltaSink;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.sources.WriteToMicroBatchDataSourceV1;
import org.apache.spark.sql.streaming.OutputMode;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Delta's sink, for a stream that Spark started on the table itself. The writer's options then show
 * only in the plan of each micro-batch, so the sink is made for the first one.
 */
final class TableSink implements Sink {
  private final LayoutTable table;
  private final OutputMode mode;
  private @Nullable Sink delta;

  TableSink(LayoutTable table, OutputMode mode) {
    this.table = table;
    this.mode = mode;
    // Refuses an output mode that Delta lacks while the stream can still fail to start.
    Sink unused = deltas(table, mode, Map.of());
  }

  LayoutTable table() {
    return table;
  }

  OutputMode mode() {
    return mode;
  }

  @Override
  public void addBatch(long batchId, Dataset<Row> rows) {
    if (delta == null) {
      WriteToMicroBatchDataSourceV1 write = (WriteToMicroBatchDataSourceV1) Plans.analyzed(rows);
      delta = deltas(table, mode, Scala.javaMap(write.writeOptions()));
    }
    delta.addBatch(batchId, rows);
  }

  static Sink deltas(LayoutTable table, OutputMode mode, Map<String, String> given) {
    SparkSession spark = table.spark();
    WriteOptions options = new WriteOptions(spark, table, given);
    options.put("path", table.path().toString());
    Seq<String> columns = table.initialSnapshot().metadata().partitionColumns();
    var sink =
        (DeltaSink)
            new DeltaDataSource().createSink(spark.sqlContext(), options.forDelta(), columns, mode);
    return sink.copy(
        sink.sqlContext(), sink.path(), columns, mode, sink.options(), table.catalogTable());
  }

  @Override
  public String toString() {
    return "DeltaSink[%s]".formatted(table.path());
  }
}
