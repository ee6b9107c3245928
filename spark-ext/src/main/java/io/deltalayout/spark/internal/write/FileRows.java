package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.delta.RowTracking;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;

/** Reads chosen files of a table, in order to replace or copy them. */
public final class FileRows {
  private FileRows() {}

  /**
   * Gives CHAR values as they are stored, unpadded. Fails on a file that cannot be read: a session
   * that skips such files would lose their rows.
   */
  public static Dataset<Row> of(Snapshot snapshot, List<AddFile> files) {
    Dataset<Row> rows =
        snapshot.deltaLog().createDataFrame(snapshot, Scala.seq(files), false, Option.empty());
    HadoopFsRelation lenient = (HadoopFsRelation) scanOf(rows).relation();
    Map<String, String> options = Scala.javaMap(lenient.options());
    options.put(FileSourceOptions.IGNORE_CORRUPT_FILES(), "false");
    options.put(FileSourceOptions.IGNORE_MISSING_FILES(), "false");
    HadoopFsRelation strict =
        lenient.copy(
            lenient.location(),
            lenient.partitionSchema(),
            lenient.dataSchema(),
            lenient.bucketSpec(),
            lenient.fileFormat(),
            Scala.map(options),
            lenient.sparkSession());
    SparkSession spark = rows.sparkSession();
    return Plans.dataFrame(spark, scanOf(spark.baseRelationToDataFrame(strict)));
  }

  /** Analysis pads CHAR values above the scan, and leaves the scan with no sign of them. */
  private static LogicalRelation scanOf(Dataset<Row> rows) {
    return (LogicalRelation) Plans.analyzed(rows).collectLeaves().head();
  }

  /**
   * The same, with the ids and commit versions that a rewritten row must keep. Each row also shows
   * a number for its file, in {@link #numberOf}. It travels as the file's time of change, in
   * milliseconds.
   */
  public static Dataset<Row> toRewrite(
      Snapshot snapshot, List<LiveFile> files, ToLongFunction<DataFile> number) {
    List<AddFile> listed = new ArrayList<>();
    for (LiveFile file : files) {
      AddFile old = file.action();
      long time = number.applyAsLong(file.file());
      AddFile numbered =
          DeltaShim.addFile(
              old.path(), old.partitionValues(), old.size(), time, false, old.stats(), old.tags());
      listed.add(DeltaShim.listed(numbered, old.path(), old));
    }
    return RowTracking.preserveRowTrackingColumns(of(snapshot, listed), snapshot);
  }

  /** As a TIMESTAMP. */
  public static Column numberOf(Dataset<Row> rows) {
    return DeltaTableUtils.getFileMetadataColumn(rows).getField("file_modification_time");
  }
}
