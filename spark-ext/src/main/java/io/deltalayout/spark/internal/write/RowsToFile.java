package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.RowWriter;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Writes some rows as one data file, on an executor.
 *
 * @param stored the file's columns
 * @param ordinals where each of them is in a row
 */
public record RowsToFile(RowWriter.Format format, StructType stored, List<Integer> ordinals)
    implements Serializable {
  /** Empty if there are no rows. */
  public Optional<DataFolder.Output> run(
      Iterator<InternalRow> rows, DataFolder folder, Configuration hadoop) throws IOException {
    if (!rows.hasNext()) {
      return Optional.empty();
    }
    return new TaskWorkspace(folder, Map.of(), hadoop, format.table().codec(), 0)
        .run(
            workspace -> {
              try (RowWriter writer = new RowWriter(format, workspace)) {
                Shredder shredder = new Shredder(stored, ordinals, writer.columns());
                while (rows.hasNext()) {
                  shredder.add(rows.next());
                  writer.endRow();
                }
                return Optional.of(folder.output(writer.finish()));
              }
            });
  }
}
