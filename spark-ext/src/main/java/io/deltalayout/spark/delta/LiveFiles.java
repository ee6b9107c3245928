package io.deltalayout.spark.delta;

import io.deltalayout.table.Partitioning;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;

/** Lists a snapshot's files with their statistics. It records no read in any transaction. */
public final class LiveFiles {
  private LiveFiles() {}

  /**
   * Lists the files of the partitions that pass every filter.
   *
   * @param partitionFilters conjuncts that mention only Delta's partition columns
   */
  public static List<LiveFile> list(
      SparkSession spark, Snapshot snapshot, List<Expression> partitionFilters) {
    Partitioning partitioning = Snapshots.describe("the table", snapshot).partitioning();
    ZoneId zone = Snapshots.sessionZone(spark);
    Dataset<AddFile> all = snapshot.allFiles();
    Dataset<Row> selected =
        DeltaLog.filterFileList(
            snapshot.metadata().partitionSchema(),
            all.toDF(),
            Scala.seq(partitionFilters),
            Scala.emptySeq(),
            true);
    return selected.as(all.encoder()).collectAsList().stream()
        .map(file -> new LiveFile(file, Snapshots.dataFile(file, partitioning, zone)))
        .toList();
  }
}
