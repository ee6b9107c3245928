package io.deltalayout.spark.internal.optimize;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.Statement;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * {@code OPTIMIZE}.
 *
 * @param schema that of Delta's own command
 */
public record OptimizeStatement(TableRef table, OptimizeRequest request, StructType schema)
    implements Statement {
  @Override
  public List<Row> run(SparkSession spark) {
    Instant start = Instant.now();
    Optimize optimize = Optimize.prepare(table, request);
    OptimizeOutcome outcome = optimize.run();
    return List.of(
        StockResult.of(
            schema, optimize, outcome, start, spark.sparkContext().defaultParallelism()));
  }
}
