package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.files.TransactionalWrite$;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Stands in for Delta's {@code optimizeWrite}, which fills each file with its tasks' output in
 * order of size. Spark's adaptive rebalancing does the same job with runs of neighbouring tasks.
 */
final class OrderedOptimizeWrite {
  private OrderedOptimizeWrite() {}

  /** Empty where the write is not to be optimized, or only Delta can do it. */
  static Optional<Dataset<Row>> of(
      Dataset<?> rows, Metadata table, Optional<DeltaOptions> options) {
    SQLConf settings = rows.sparkSession().sessionState().conf();
    boolean isWanted =
        options
            .flatMap(given -> Scala.optional(given.optimizeWrite()))
            .map(Boolean.TRUE::equals)
            .orElseGet(() -> TransactionalWrite$.MODULE$.shouldOptimizeWrite(table, settings));
    // A stream's batch has a subclass, and cannot be planned afresh.
    boolean isStream = rows.queryExecution().getClass() != QueryExecution.class;
    if (!isWanted || !settings.adaptiveExecutionEnabled() || isStream) {
      return Optional.empty();
    }
    // Without a step between them, Spark would drop the user's ORDER BY as undone by the shuffle.
    LogicalPlan kept =
        rows.filter(functions.spark_partition_id().geq(0)).queryExecution().analyzed();
    List<Expression> keys =
        new ArrayList<>(Columns.named(kept, Scala.list(table.partitionColumns())));
    if (keys.size() != table.partitionColumns().size()) {
      return Optional.empty();
    }
    keys.add(Plans.literal(0));
    long fileBytes =
        (Long) settings.getConf(DeltaSQLConf.DELTA_OPTIMIZE_WRITE_BIN_SIZE()) * ByteSize.MB;
    Option<Object> size = Option.apply(Math.max(fileBytes, 1));
    LogicalPlan rebalanced = new RebalancePartitions(Scala.seq(keys), kept, Option.empty(), size);
    return Optional.of(Plans.dataFrame(rows.sparkSession(), rebalanced));
  }
}
