package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.collection.immutable.Seq;

/** Builds the nodes that gained a field in Spark 4.1, as Spark up to 4.0 has them. */
public final class NodeShim {
  private NodeShim() {}

  public static DataSourceV2Relation relation(
      DataSourceV2Relation like,
      Table table,
      Seq<AttributeReference> output,
      CaseInsensitiveStringMap options) {
    return like.copy(table, output, like.catalog(), like.identifier(), options);
  }

  public static UpdateAction update(Option<Expression> condition, Seq<Assignment> assignments) {
    return new UpdateAction(condition, assignments);
  }
}
