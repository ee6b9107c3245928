package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Restates bounds on a table's time column as bounds on its partitions, where that is exact. */
record WholePartitions(String table, TimePartitioning time, List<Attribute> columns) {
  static Expression restate(
      String table, PartitionScheme partitioning, StructType schema, Expression condition) {
    return partitioning
        .time()
        .filter(time -> StoredColumns.areGenerated(time, schema))
        .map(time -> new WholePartitions(table, time, Plans.attributes(schema)))
        .map(partitions -> Exprs.replace(condition, partitions::restate))
        .orElse(condition);
  }

  private Expression restate(Expression node) {
    if ((node instanceof IsNull || node instanceof IsNotNull) && isTime(node.children().head())) {
      return node.withNewChildren(Scala.seqOf(start()));
    }
    if (node instanceof In in && isTime(in.value())) {
      return Scala.stream(in.list())
          .map(item -> restate(new EqualTo(in.value(), item)))
          .reduce(Or::new)
          .orElse(node);
    }
    if (!(node instanceof BinaryComparison is) || isTime(is.left()) == isTime(is.right())) {
      return node;
    }
    boolean columnFirst = isTime(is.left());
    Expression bound = columnFirst ? is.right() : is.left();
    if (!bound.foldable() || !(bound.eval(null) instanceof Number number)) {
      return node;
    }
    // Catalyst holds a date as days and both timestamps as microseconds since the epoch.
    ChronoUnit step =
        bound.dataType().equals(DataTypes.DateType) ? ChronoUnit.DAYS : ChronoUnit.MICROS;
    Instant at = Instant.EPOCH.plus(number.longValue(), step);
    Instant next = at.plus(1, step);
    return switch (columnFirst ? is.symbol() : Conditions.mirrored(is.symbol())) {
      case ">=" -> from(at);
      case ">" -> from(next);
      case "<" -> new Not(from(at));
      case "<=" -> new Not(from(next));
      case "=" -> new And(from(at), new Not(from(next)));
      default -> node;
    };
  }

  private boolean isTime(Expression value) {
    return value instanceof Attribute column
        && column.name().equalsIgnoreCase(time.column().orElseThrow());
  }

  private Expression start() {
    return PseudoColumns.time(time.unit(), columns);
  }

  private Expression from(Instant boundary) {
    if (!TimePartition.holding(boundary, time.unit()).startInstant().equals(boundary)) {
      throw LayoutException.of(
          "WHERE must select whole partitions of %s, and %s lies inside one: it is partitioned by %s in UTC. Move the bound, or use _PARTITIONTIME.",
          table, boundary, time.sql());
    }
    return new GreaterThanOrEqual(start(), Plans.literal(boundary));
  }
}
