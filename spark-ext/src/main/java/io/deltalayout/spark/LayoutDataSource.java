package io.deltalayout.spark;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.partitioning.DecoratedSource;
import io.deltalayout.spark.internal.partitioning.NewPathTable;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * {@code format("delta-layout")}: Delta's data source with the options {@code partitionBy} and
 * {@code partition}. It puts them into terms that the extension's rules handle for {@code
 * format("delta")}.
 */
public final class LayoutDataSource extends DeltaDataSource {

  @Override
  public String shortName() {
    return "delta-layout";
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> given) {
    Map<String, String> options = withDecoratedPath(context, given);
    if (path(options).contains("$")) {
      LayoutTable table = Decorators.ofPath(context.sparkSession(), path(options), options);
      if (table.decorator().isPresent()) {
        return new DecoratedSource(LayoutTable.of(table.withOptions(Scala.map(options))));
      }
    }
    return super.createRelation(context, given);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> given,
      Dataset<Row> rows) {
    SparkSession spark = context.sparkSession();
    Map<String, String> options = withDecoratedPath(context, given);
    String path = path(options);
    LayoutTable table = Decorators.ofPath(spark, path, options);
    String partitionBy = options.get(NewPathTable.PARTITION_BY);
    boolean exists = table.initialSnapshot().version() >= 0;
    boolean redefines =
        mode == SaveMode.Overwrite && Boolean.parseBoolean(options.get("overwriteSchema"));
    if (partitionBy != null && (!exists || redefines)) {
      NewPathTable.write(rows, path, options, exists);
    } else {
      if (partitionBy != null) {
        NewPathTable.requireSamePartitioning(table, partitionBy);
        options.remove(NewPathTable.PARTITION_BY);
      }
      rows.write().format("delta").mode(mode).options(options).save();
    }
    return Decorators.ofPath(spark, path, options).plain().toBaseRelation();
  }

  @Override
  public Sink createSink(
      SQLContext context,
      scala.collection.immutable.Map<String, String> given,
      Seq<String> partitionColumns,
      OutputMode mode) {
    return super.createSink(
        context, Scala.map(withDecoratedPath(context, given)), partitionColumns, mode);
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context,
      Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> given) {
    Map<String, String> options = withDecoratedPath(context, given);
    Decorators.ofPath(context.sparkSession(), path(options), options)
        .requireUndecorated("A streaming read");
    return new Tuple2<>("delta", super.sourceSchema(context, schema, provider, given)._2());
  }

  private static Map<String, String> withDecoratedPath(
      SQLContext context, scala.collection.Map<String, String> given) {
    SparkSession spark = context.sparkSession();
    LayoutExtensions.requireIn(spark, "format(\"delta-layout\")");
    Map<String, String> options = Settings.ignoringCase(Scala.javaMap(given));
    String partition = options.remove(Decorators.OPTION);
    if (partition != null) {
      LayoutTable table =
          Decorators.ofOption(Decorators.ofPath(spark, path(options), options), partition);
      options.put("path", table.path() + "$" + table.decorator().orElseThrow().id());
    }
    return options;
  }

  private static String path(Map<String, String> options) {
    String path = options.get("path");
    if (path == null) {
      throw new LayoutException(
          "format(\"delta-layout\") needs a path. For a catalog table, use format(\"delta\").");
    }
    return path;
  }
}
