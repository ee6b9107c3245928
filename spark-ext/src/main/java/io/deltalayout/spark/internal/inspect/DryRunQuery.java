package io.deltalayout.spark.internal.inspect;

import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.sql.Statement;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/** {@code DRY RUN query}. */
public record DryRunQuery(LogicalPlan query) implements Statement {
  @Override
  public StructType schema() {
    return StructType.fromDDL(
        "table_name STRING, scan_files BIGINT, scan_bytes BIGINT, scan_partitions BIGINT,"
            + " total_files BIGINT, total_bytes BIGINT");
  }

  @Override
  public List<Row> run(SparkSession spark) {
    return ScanEstimates.of(spark, query).stream()
        .map(
            scan ->
                RowFactory.create(
                    scan.table(),
                    scan.scanFiles(),
                    scan.scanBytes(),
                    scan.scanPartitions(),
                    scan.totalFiles(),
                    scan.totalBytes()))
        .toList();
  }

  @Override
  public Statement mapExpressions(UnaryOperator<Expression> change) {
    return new DryRunQuery(Trees.replace(query, node -> Trees.mapExpressions(node, change)));
  }
}
