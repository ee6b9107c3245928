package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.streaming.SparkDataStream;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.sources.BaseRelation;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A batch relation whose copies keep its class. Spark 4 added a field to the constructor. */
public abstract class RelationShim extends LogicalRelation {
  protected RelationShim(LogicalRelation plain) {
    super(plain.relation(), plain.output(), plain.catalogTable(), false, Option.empty());
  }

  protected abstract LogicalRelation around(LogicalRelation plain);

  protected final LogicalRelation plain(Seq<AttributeReference> output) {
    return new LogicalRelation(relation(), output, catalogTable(), false, Option.empty());
  }

  @Override
  public final LogicalRelation copy(
      BaseRelation relation,
      Seq<AttributeReference> output,
      Option<CatalogTable> catalogTable,
      boolean isStreaming,
      Option<SparkDataStream> stream) {
    return around(super.copy(relation, output, catalogTable, isStreaming, stream));
  }

  protected final Seq<AttributeReference> attributes() {
    return super.output();
  }

  // Scala narrows this method's Seq<Attribute> to Seq<AttributeReference>. To Java, only a raw Seq
  // is both.
  @Override
  @SuppressWarnings("rawtypes")
  public Seq output() {
    return super.output();
  }

  @Override
  @SuppressWarnings("rawtypes") // The superclass has it in erased form only.
  public LogicalPlan withNewChildrenInternal(IndexedSeq children) {
    return this;
  }
}
