package io.deltalayout.spark.internal.catalyst;

import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.catalog.Table;
import scala.Option;
import scala.collection.immutable.Map;

/** Builds the nodes for writes, as Spark up to 4.1 declares them. */
public final class WriteShim {
  private WriteShim() {}

  /** A write like another, or an overwrite of what {@code deleteWhere} selects. */
  public static LogicalPlan write(
      V2WriteCommand like,
      NamedRelation table,
      LogicalPlan rows,
      Map<String, String> options,
      Optional<Expression> deleteWhere) {
    boolean byName = like.isByName();
    if (deleteWhere.isPresent()) {
      return new OverwriteByExpression(
          table, deleteWhere.get(), rows, options, byName, Option.empty(), Option.empty());
    }
    return like instanceof AppendData
        ? new AppendData(table, rows, options, byName, Option.empty(), Option.empty())
        : new OverwritePartitionsDynamic(table, rows, options, byName, Option.empty());
  }

  public static LogicalPlan overwrite(
      NamedRelation table, LogicalPlan rows, Map<String, String> options) {
    return OverwriteByExpression.byName(table, rows, Plans.literal(true), options);
  }

  public static LogicalPlan insert(
      InsertIntoStatement like, LogicalPlan table, Map<String, Option<String>> partitions) {
    return like.copy(
        table,
        partitions,
        like.userSpecifiedCols(),
        like.query(),
        like.overwrite(),
        like.ifPartitionNotExists(),
        like.byName());
  }

  public static LogicalPlan stream(
      WriteToStream like, Table sink, LogicalPlan rows, Option<CatalogTable> entry) {
    return like.copy(
        like.name(),
        like.resolvedCheckpointLocation(),
        sink,
        like.outputMode(),
        like.deleteCheckpointOnStop(),
        rows,
        like.catalogAndIdent(),
        entry);
  }
}
