package io.deltalayout.spark.commands;

import io.deltalayout.spark.delta.TableRef;
import io.deltalayout.spark.ops.DropLayout;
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
