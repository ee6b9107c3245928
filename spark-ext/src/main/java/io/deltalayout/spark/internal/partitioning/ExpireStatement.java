package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.Statement;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** {@code ALTER TABLE t EXPIRE PARTITIONS}, which lists the partitions that it removes. */
public record ExpireStatement(List<String> table, boolean planOnly)
    implements Statement.WithDryRun {
  @Override
  public StructType schema() {
    return PartitionsFunction.SCHEMA;
  }

  @Override
  public List<Row> run(SparkSession spark) {
    return PartitionsFunction.rows(
        ExpirePartitions.runOnRequest(TableRef.named(spark, table), planOnly));
  }

  @Override
  public Statement dryRun() {
    return new ExpireStatement(table, true);
  }
}
