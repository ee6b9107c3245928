package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.Declined;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.partitioning.RequiredFilter;
import io.deltalayout.table.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.optimizer.SimplifyCasts;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.SnapshotDescriptor;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * A query that selects whole partitions of one Delta table.
 *
 * @param filters conjuncts on the table's partition columns
 * @param columns the result's columns by name, as resolved expressions of the table's
 */
public record PartitionQuery(
    String sourceName, Snapshot source, List<Expression> filters, Map<String, Expression> columns) {
  /** A quick test of an analyzed query, so that other inserts pay for no more than this. */
  static boolean hasShape(LogicalPlan query) {
    if (query instanceof Project
        || query instanceof Filter
        || query instanceof SubqueryAlias
        || query instanceof View) {
      return hasShape(query.children().head());
    }
    return Plans.fileIndex(query, TahoeLogFileIndex.class)
        .filter(index -> index.partitionFilters().isEmpty())
        .isPresent();
  }

  /** Throws {@link Declined} for any other query. */
  static PartitionQuery of(SparkSession spark, LogicalPlan analyzed) {
    // As Delta would run it: with our columns revealed, and from the cache if it is there.
    LogicalPlan query =
        spark.sessionState().executePlan(analyzed, CommandExecutionMode.SKIP()).withCachedData();
    query = ComputeCurrentTime.apply(ReplaceExpressions.apply(new RequiredFilter().apply(query)));
    if (!hasShape(query)) {
      throw new Declined("the insert reads cached rows");
    }
    Descent descent = new Descent(new HashMap<>(), new ArrayList<>());
    LogicalRelation scan = descent.through(SimplifyCasts.apply(query));
    TahoeLogFileIndex index = Plans.fileIndex(scan, TahoeLogFileIndex.class).orElseThrow();
    Snapshot source = index.getSnapshot();
    Map<String, Expression> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Plans.output(query).forEach(column -> columns.put(column.name(), descent.overScan(column)));
    // The table may have gained columns since the query was analyzed, which it would not read.
    if (columns.size() != query.output().size()
        || !source.schema().equals(index.metadata().schema())
        || !descent.filters.stream().allMatch(filter -> isPerPartition(filter, source))) {
      throw new Declined("the insert does not select whole partitions of stored rows");
    }
    String name =
        Scala.optional(scan.catalogTable())
            .map(CatalogTable::qualifiedName)
            .orElse(SqlText.ofPath(index.path().toString()));
    return new PartitionQuery(name, source, descent.filters, columns);
  }

  /** Restates a query's columns and filters in terms of its scan. */
  private record Descent(Map<ExprId, Expression> definitions, List<Expression> filters) {
    LogicalRelation through(LogicalPlan node) {
      if (node instanceof LogicalRelation scan) {
        return scan;
      }
      LogicalRelation scan = through(node.children().head());
      Map<ExprId, Expression> defined = new HashMap<>();
      for (Expression part : Scala.<Expression>list(node.expressions())) {
        if (node instanceof Filter) {
          filters.add(overScan(part));
        } else if (part instanceof Alias alias) {
          defined.put(alias.exprId(), overScan(alias.child()));
        }
      }
      definitions.putAll(defined);
      return scan;
    }

    Expression overScan(Expression value) {
      Expression inlined = Exprs.replace(value, SparkShim::inlineCommon);
      return Exprs.replaceColumns(
          inlined, column -> definitions.getOrDefault(column.exprId(), column));
    }
  }

  Optional<Expression> column(String name) {
    return Optional.ofNullable(columns.get(name));
  }

  /** Whether an expression has one value for all the rows of a partition. */
  public static boolean isPerPartition(Expression value, SnapshotDescriptor table) {
    return value.deterministic()
        && !SubqueryExpression.hasSubquery(value)
        && Exprs.columnsOf(value).stream()
            .allMatch(used -> table.metadata().partitionColumns().contains(used.name()));
  }
}
