package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.Effort;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.TableState;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.commands.OptimizeTableCommand;

/** Runs our OPTIMIZE in place of Delta's, which SQL and {@code DeltaTable.optimize()} both plan. */
public final class TakeOverOptimize extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public TakeOverOptimize(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof OptimizeTableCommand command && command.resolved()
        ? TableRef.resolvedAs(spark, command.child()).map(its -> route(command, its)).orElse(plan)
        : plan;
  }

  private LogicalPlan route(OptimizeTableCommand command, TableRef table) {
    Snapshot snapshot = table.snapshot();
    TableState info = table.describe(snapshot);
    OptimizeRequest request = request(spark, command);
    if (new OptimizeSettings(spark).appliesTo(info)
        && request.zorderBy().stream().noneMatch(path -> isNested(info, path))) {
      return new StatementPlan(
          "Optimize",
          command.schema(),
          unused -> List.of(StockResult.ofRunning(table, request, command.schema())));
    }
    if (table.decorator().isEmpty() && info.partitioning().time().isEmpty()) {
      return command;
    }
    // Delta knows neither decorators nor pseudo columns.
    List<Expression> filters = PartitionFilters.of(table, snapshot, request.where());
    List<String> where = filters.isEmpty() ? List.of() : List.of(PartitionFilters.sql(filters));
    return new OptimizeTableCommand(
        command.child(), Scala.seq(where), command.optimizeContext(), command.zOrderBy());
  }

  /** Delta can Z-order by a whole struct or array, which has no bounds to plan by. */
  private static boolean isNested(TableState table, List<String> path) {
    return table.schema().columns().stream()
        .filter(column -> column.path().size() > path.size() || column.type() == ColumnKind.OTHER)
        .map(column -> column.path().subList(0, Math.min(path.size(), column.path().size())))
        .anyMatch(start -> String.join(".", start).equalsIgnoreCase(String.join(".", path)));
  }

  static OptimizeRequest request(SparkSession spark, OptimizeTableCommand command) {
    List<List<String>> zorderBy =
        Scala.stream(command.zOrderBy()).map(by -> Scala.<String>list(by.nameParts())).toList();
    Effort effort = command.optimizeContext().isFull() ? Effort.FULL : Effort.NORMAL;
    OptimizeRequest request = OptimizeRequest.DEFAULT.withEffort(effort).withZOrderBy(zorderBy);
    for (String condition : Scala.list(command.userPartitionPredicates())) {
      request = request.withWhere(Plans.parseExpression(spark, condition));
    }
    return request;
  }
}
