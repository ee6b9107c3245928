package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Exprs;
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
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.optimizer.SimplifyCasts;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/** Recognizes a query that only selects whole partitions of a Delta table. */
final class PartitionQueries {
  private final Map<ExprId, Expression> definitions = new HashMap<>();
  private final List<Expression> filters = new ArrayList<>();

  private PartitionQueries() {}

  /** A quick test of an analyzed query, so that other inserts pay for no more than this. */
  static boolean hasShape(LogicalPlan query) {
    if (query instanceof Project
        || query instanceof Filter
        || query instanceof SubqueryAlias
        || query instanceof View) {
      return hasShape(query.children().head());
    }
    return query instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation files
        && files.location() instanceof TahoeLogFileIndex index
        && index.partitionFilters().isEmpty();
  }

  static Optional<PartitionQuery> match(SparkSession spark, LogicalPlan analyzed) {
    // As Delta would run it: with our columns revealed, and from the cache if it is there.
    LogicalPlan query =
        spark.sessionState().executePlan(analyzed, CommandExecutionMode.SKIP()).withCachedData();
    query = new RequiredFilter().apply(query);
    query = ComputeCurrentTime.apply(ReplaceExpressions.apply(query));
    return hasShape(query)
        ? new PartitionQueries().of(SimplifyCasts.apply(query))
        : Optional.empty();
  }

  private Optional<PartitionQuery> of(LogicalPlan query) {
    LogicalRelation scan = descend(query);
    TahoeLogFileIndex index = (TahoeLogFileIndex) ((HadoopFsRelation) scan.relation()).location();
    Snapshot source = index.getSnapshot();
    List<Attribute> output = Scala.list(query.output());
    Map<String, Expression> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    output.forEach(column -> columns.put(column.name(), overScan(column)));
    String name =
        Scala.optional(scan.catalogTable())
            .map(CatalogTable::qualifiedName)
            .orElse("delta." + SqlText.identifier(index.path().toString()));
    // The table may have gained columns since the query was analyzed, which it would not read.
    boolean matches =
        columns.size() == output.size()
            && source.schema().equals(index.metadata().schema())
            && filters.stream().allMatch(filter -> PartitionQuery.isPerPartition(filter, source));
    return matches
        ? Optional.of(new PartitionQuery(name, source, filters, columns))
        : Optional.empty();
  }

  private LogicalRelation descend(LogicalPlan node) {
    if (node instanceof LogicalRelation scan) {
      return scan;
    }
    LogicalRelation scan = descend(node.children().head());
    if (node instanceof Filter filter) {
      filters.add(overScan(filter.condition()));
    } else if (node instanceof Project project) {
      Map<ExprId, Expression> defined = new HashMap<>();
      for (NamedExpression column : Scala.<NamedExpression>list(project.projectList())) {
        if (column instanceof Alias alias) {
          defined.put(alias.exprId(), overScan(alias.child()));
        }
      }
      definitions.putAll(defined);
    }
    return scan;
  }

  private Expression overScan(Expression value) {
    return Exprs.replace(
        value,
        node ->
            node instanceof Attribute column
                ? definitions.getOrDefault(column.exprId(), column)
                : SparkShim.inlineCommon(node));
  }
}
