package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.TimeTransforms;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.sources.DeltaSink;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * Delta's sink, for a stream whose option {@code partitionBy} asks for a time-partitioned table
 * that does not exist. Delta's would create an ordinary one, so this creates an empty one at the
 * first batch.
 */
final class NewTableSink implements Sink {
  private final SparkSession spark;
  private final DeltaSink given;
  private final LogicalPlan query;
  private final LogicalPlan rows;
  private @Nullable Sink delta;

  private NewTableSink(SparkSession spark, DeltaSink given, LogicalPlan query, LogicalPlan rows) {
    this.spark = spark;
    this.given = given;
    this.query = query;
    this.rows = rows;
  }

  static Optional<NewTableSink> of(SparkSession spark, DeltaSink sink, LogicalPlan query) {
    Map<String, String> options = Scala.javaMap(sink.options().options());
    String path = sink.path().toString();
    return Optional.ofNullable(new CaseInsensitiveStringMap(options).get(NewPathTable.PARTITION_BY))
        .filter(
            partitionBy ->
                NewPathTable.namesTime(partitionBy)
                    && Decorators.ofPath(spark, path, options).initialSnapshot().version() < 0)
        .flatMap(
            partitionBy ->
                NewPathTable.parse(spark, partitionBy).stream()
                    .flatMap(item -> TimeTransforms.fromSpark(item).stream())
                    .findFirst())
        .map(
            time ->
                new NewTableSink(
                    spark,
                    sink,
                    query,
                    CreateTimePartitioned.stamped(spark, path, time, query, options)));
  }

  /** The stream's, with the stored columns. */
  LogicalPlan rows() {
    return rows;
  }

  @Override
  public void addBatch(long batchId, Dataset<Row> batch) {
    if (delta == null) {
      Map<String, String> options = Scala.javaMap(given.options().options());
      String path = given.path().toString();
      if (Decorators.ofPath(spark, path, options).initialSnapshot().version() < 0) {
        NewPathTable.write(
            spark.createDataFrame(List.<Row>of(), query.schema()), path, options, false);
      }
      delta =
          TableSink.deltas(
              WriteOptions.target(Decorators.ofPath(spark, path, options), options),
              given.outputMode(),
              options);
    }
    delta.addBatch(batchId, batch);
  }

  @Override
  public String toString() {
    return given.toString();
  }
}
