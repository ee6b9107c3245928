package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.TimeTransforms;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.sources.DeltaSink;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Delta's sink, for a stream whose option {@code partitionBy} asks for a time-partitioned table
 * that does not exist. Delta's would create an ordinary one, so this creates an empty one at the
 * first batch.
 */
final class NewTableSink implements Sink {
  private final DeltaSink given;
  private final StructType columns;
  private final Map<String, String> options;
  private @Nullable Sink delta;

  NewTableSink(DeltaSink given, StructType columns) {
    this.given = given;
    this.columns = columns;
    this.options = Scala.javaMap(given.options().options());
  }

  /** Empty unless a table is to be created. */
  Optional<TimePartitioning> asksFor() {
    return Optional.ofNullable(Settings.option(options, NewPathTable.PARTITION_BY))
        .filter(items -> NewPathTable.namesTime(items) && table().initialSnapshot().version() < 0)
        .flatMap(items -> TimeTransforms.among(NewPathTable.parse(table().spark(), items)));
  }

  private LayoutTable table() {
    return Decorators.ofPath(given.sqlContext().sparkSession(), given.path().toString(), options);
  }

  @Override
  public void addBatch(long batchId, Dataset<Row> batch) {
    if (delta == null) {
      if (asksFor().isPresent()) {
        Dataset<Row> none = table().spark().createDataFrame(List.<Row>of(), columns);
        NewPathTable.write(none, given.path().toString(), options, false);
      }
      delta = TableSink.deltas(WriteOptions.target(table(), options), given.outputMode(), options);
    }
    delta.addBatch(batchId, batch);
  }

  @Override
  public String toString() {
    return given.toString();
  }
}
