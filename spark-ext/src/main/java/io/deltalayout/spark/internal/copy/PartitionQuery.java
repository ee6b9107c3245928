package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.SnapshotDescriptor;

/**
 * A query that selects whole partitions of one Delta table.
 *
 * @param filters conjuncts on the table's partition columns
 * @param columns the result's columns by name, as resolved expressions of the table's
 */
public record PartitionQuery(
    String sourceName, Snapshot source, List<Expression> filters, Map<String, Expression> columns) {
  Optional<Expression> column(String name) {
    return columns.entrySet().stream()
        .filter(column -> column.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** Whether an expression has one value for all the rows of a partition. */
  public static boolean isPerPartition(Expression value, SnapshotDescriptor table) {
    return value.deterministic()
        && !SubqueryExpression.hasSubquery(value)
        && Scala.<Attribute>list(value.references().toSeq()).stream()
            .allMatch(used -> table.metadata().partitionColumns().contains(used.name()));
  }
}
