package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.catalyst.CaseClasses;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.FileSourceOptions;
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
    LogicalRelation scan =
        (LogicalRelation) rows.queryExecution().analyzed().collectLeaves().head();
    HadoopFsRelation lenient = (HadoopFsRelation) scan.relation();
    Map<String, String> options = Scala.javaMap(lenient.options());
    options.put(FileSourceOptions.IGNORE_CORRUPT_FILES(), "false");
    options.put(FileSourceOptions.IGNORE_MISSING_FILES(), "false");
    HadoopFsRelation strict = CaseClasses.copy(lenient, Map.of("options", Scala.map(options)));
    return Plans.dataFrame(rows.sparkSession(), CaseClasses.copy(scan, Map.of("relation", strict)));
  }
}
