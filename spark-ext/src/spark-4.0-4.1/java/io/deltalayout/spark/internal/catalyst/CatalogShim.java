package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Builds a catalog's entry, as Spark 4.0 and 4.1 declares it. */
public final class CatalogShim {
  private CatalogShim() {}

  public static CatalogTable deltaTable(
      TableIdentifier name,
      CatalogTableType type,
      CatalogStorageFormat storage,
      StructType schema,
      Seq<String> partitionColumns,
      Map<String, String> properties,
      Option<String> comment) {
    return new CatalogTable(
        name,
        type,
        storage,
        schema,
        Option.apply("delta"),
        partitionColumns,
        Option.empty(),
        "",
        System.currentTimeMillis(),
        -1,
        "",
        properties,
        Option.empty(),
        Option.empty(),
        comment,
        Option.empty(),
        Scala.emptySeq(),
        false,
        true,
        Scala.map(java.util.Map.of()),
        Option.empty());
  }
}
