package io.deltalayout.benchmarks;

import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.function.Function;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;

/** Iceberg's {@code rewrite_data_files} with a Z-order, on a table with Delta's codec. */
final class IcebergContender implements Contender {
  private static final String TABLE = "iceberg.db.events";

  private final SparkSession spark;
  private final String columns;
  private final long targetBytes;
  private long marked;

  IcebergContender(
      Bench bench, Function<SparkSession, Dataset<Row>> rows, String columns, long targetBytes) {
    this.columns = columns;
    this.targetBytes = targetBytes;
    spark = bench.start(DeltaCatalog.class, new IcebergSparkSessionExtensions());
    spark.conf().set("spark.sql.catalog.iceberg", SparkCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.iceberg.type", "hadoop");
    spark.conf().set("spark.sql.catalog.iceberg.warehouse", bench.newFolder().toString());
    Scala.unchecked(
        () -> {
          rows.apply(spark)
              .writeTo(TABLE)
              .tableProperty("write.parquet.compression-codec", "snappy")
              .create();
          return TABLE;
        });
  }

  private SparkSession spark() {
    SparkSession.setActiveSession(spark);
    return spark;
  }

  @Override
  public String name() {
    return "Iceberg";
  }

  @Override
  public void mark() {
    marked = spark().sql("SELECT snapshot_id FROM " + TABLE + ".refs").first().getLong(0);
  }

  @Override
  public void reset() {
    spark().sql("CALL iceberg.system.set_current_snapshot('%s', %sL)".formatted(TABLE, marked));
  }

  @Override
  public void optimize() {
    spark()
        .sql(
            ("CALL iceberg.system.rewrite_data_files(table => '%s', strategy => 'sort', sort_order => 'zorder(%s)',"
                    + " options => map('rewrite-all', 'true', 'target-file-size-bytes', '%s'))")
                .formatted(TABLE, columns, targetBytes))
        .collect();
  }

  @Override
  public void append(Function<SparkSession, Dataset<Row>> rows) {
    rows.apply(spark()).write().insertInto(TABLE);
  }

  /** Iceberg always reads with vectored calls, which Hadoop does not count. */
  @Override
  public Reading read(String filter) {
    return new Reading(Double.NaN, Contender.super.read(filter).seconds());
  }

  @Override
  public Dataset<Row> rows() {
    return spark().table(TABLE);
  }
}
