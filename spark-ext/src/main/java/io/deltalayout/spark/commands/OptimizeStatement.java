package io.deltalayout.spark.commands;

import io.deltalayout.spark.delta.TableRef;
import io.deltalayout.spark.ops.optimize.Optimize;
import io.deltalayout.spark.ops.optimize.OptimizeOutcome;
import io.deltalayout.spark.ops.optimize.OptimizeRequest;
import io.deltalayout.spark.ops.optimize.StockResult;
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
