package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.Clustering;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.spark.sql.SparkSession;

/** The session's settings for OPTIMIZE: ours, and those of Delta's that we honour. */
public record OptimizeSettings(SparkSession spark) {
  private static final String BUDGET = "spark.deltalayout.optimize.budget";

  private static final String DELTA = "spark.databricks.delta.optimize.";

  /** Whether OPTIMIZE on this table is ours rather than Delta's. */
  public boolean appliesTo(TableState table) {
    // Delta refuses to maintain a table whose commits a catalog owns.
    return Clustering.obstacle(table, spark.conf().get(Clustering.ENABLED_SETTING, "true"))
            .isEmpty()
        && table.features().stream().noneMatch(feature -> feature.startsWith("catalog"));
  }

  long budgetBytes() {
    return Settings.size(spark, BUDGET).orElse(Long.MAX_VALUE);
  }

  /** Each commit costs about a second, and each batch ends by waiting for its slowest task. */
  long batchBytes(long targetBytes) {
    long busyCluster =
        16L * spark.sparkContext().defaultParallelism() * Math.min(targetBytes, ByteSize.TB);
    return Settings.size(spark, DELTA + "batchSize").orElse(Math.max(4 * ByteSize.GB, busyCluster));
  }

  FileSizes fileSizes(
      TableState table, List<DataFile> files, LongSupplier tableBytes, Optional<Long> askedFor) {
    Optional<Long> sessionMax = Settings.size(spark, DELTA + "maxFileSize");
    // Summing the table's size may take a job of its own.
    boolean bySize = sessionMax.isEmpty() && table.get(LayoutProperty.TARGET_FILE_SIZE).isEmpty();
    long targetBytes =
        askedFor.orElseGet(
            () -> FileSizes.targetBytes(table, bySize ? tableBytes.getAsLong() : 0, sessionMax));
    FileSizes sizes = FileSizes.of(Math.min(targetBytes, bytesOfMostRecords(files)));
    long smallBelow = Settings.size(spark, DELTA + "minFileSize").orElse(Long.MAX_VALUE);
    Optional<Double> deleted =
        Settings.explicit(spark, DELTA + "maxDeletedRowsRatio").map(Double::valueOf);
    return new FileSizes(
        sizes.targetBytes(),
        Math.min(sizes.smallBelowBytes(), smallBelow),
        deleted.orElse(sizes.maxDeletedShare()));
  }

  /** A merge of more than {@code maxRecordsPerFile} rows would be cut, and planned again. */
  private long bytesOfMostRecords(List<DataFile> files) {
    long most = spark.sessionState().conf().maxRecordsPerFile();
    double least = Double.POSITIVE_INFINITY;
    for (DataFile file : most > 0 ? files : List.<DataFile>of()) {
      for (long rows : StatsReader.rows(file).stream().toArray()) {
        least = Math.min(least, (double) file.bytes() * most / Math.max(1, rows));
      }
    }
    return (long) Math.ceil(least);
  }
}
