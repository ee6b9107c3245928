package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.Statement;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** {@code ALTER TABLE t DROP LAYOUT}. */
public record DropLayoutStatement(List<String> table) implements Statement {
  @Override
  public StructType schema() {
    return new StructType();
  }

  @Override
  public List<Row> run(SparkSession spark) {
    DropLayout.run(TableRef.named(spark, table));
    return List.of();
  }
}
