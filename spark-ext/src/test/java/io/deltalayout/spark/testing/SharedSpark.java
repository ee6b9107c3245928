package io.deltalayout.spark.testing;

import io.delta.sql.DeltaSparkSessionExtension;
import io.deltalayout.spark.LayoutCatalog;
import io.deltalayout.spark.LayoutExtensions;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.util.Utils;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** One Spark for all tests, with a session that has our extension and one with Delta's alone. */
public final class SharedSpark {
  private static final Path WAREHOUSE =
      Utils.createTempDir(System.getProperty("java.io.tmpdir"), "warehouse").toPath();
  static final SparkSession LAYOUT = start(LayoutCatalog.class, new LayoutExtensions());
  static final SparkSession STOCK = start(DeltaCatalog.class, new DeltaSparkSessionExtension());

  static {
    // Spark compresses each of Hadoop's thousand defaults on its own, for every scan and write.
    Configuration hadoop = LAYOUT.sparkContext().hadoopConfiguration();
    hadoop
        .getValByRegex(
            "^(yarn|mapreduce|ipc|ha|dfs|net|nfs|ftp|adl|seq|tfile|hadoop\\.(security|http|registry|zk|ssl)|fs\\.(s3a|azure|adl|ftp|viewfs))\\.")
        .keySet()
        .stream()
        .filter(key -> hadoop.getPropertySources(key)[0].endsWith("-default.xml"))
        .forEach(hadoop::unset);
  }

  private SharedSpark() {}

  /** A session on the shared Spark, with a catalog of its own. */
  public static SparkSession start(
      Class<?> catalog, Function1<SparkSessionExtensions, BoxedUnit> extensions) {
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    return SparkSession.builder()
        .master("local[2]")
        .withExtensions(extensions)
        .config("spark.sql.catalog.spark_catalog", catalog.getName())
        .config("spark.sql.warehouse.dir", WAREHOUSE.toString())
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.databricks.delta.snapshotPartitions", "1")
        .config("spark.ui.enabled", "false")
        // Spark 4's defaults, so that a test means the same on Spark 3.5.
        .config("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
        .config("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED")
        // Spark keeps 100 generated classes by default, and compiles Delta's own again and again.
        .config("spark.sql.codegen.cache.maxEntries", "4000")
        .config("spark.sql.artifact.isolation.enabled", "false")
        .getOrCreate();
  }
}
