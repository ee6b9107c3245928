package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.delta.LayoutTable;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.types.StructType;

/** Carries a decorated path from the data source to the analyzer. It cannot be scanned itself. */
public final class DecoratedSource extends BaseRelation {
  private final LayoutTable table;

  public DecoratedSource(LayoutTable table) {
    this.table = table;
  }

  public LayoutTable table() {
    return table;
  }

  @Override
  public SQLContext sqlContext() {
    return table.spark().sqlContext();
  }

  @Override
  public StructType schema() {
    return table.schema();
  }
}
