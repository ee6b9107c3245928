package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.Statement;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;

/**
 * {@code SHOW PARTITIONS} for a table whose partition columns Delta's own would not find, or not be
 * allowed to scan.
 *
 * @param spec the values in the {@code PARTITION} clause
 */
public record ShowPartitionsStatement(TableRef table, Map<String, String> spec)
    implements Statement {
  @Override
  public StructType schema() {
    return table.partitionSchema();
  }

  @Override
  public List<Row> run(SparkSession spark) {
    return table.partitionValues(
        spec.entrySet().stream()
            .<Expression>map(
                item ->
                    new EqualNullSafe(
                        UnresolvedAttribute.quoted(item.getKey()), Plans.literal(item.getValue())))
            .reduce(And::new));
  }
}
