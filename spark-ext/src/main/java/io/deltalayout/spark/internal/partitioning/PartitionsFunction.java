package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.table.PartitionSummary;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** {@code layout_partitions('t')}. */
public final class PartitionsFunction implements TableFunction {
  static final StructType SCHEMA =
      StructType.fromDDL(
          "partition_id STRING, total_rows BIGINT, total_bytes BIGINT, total_files BIGINT,"
              + " deleted_rows BIGINT, last_modified_time TIMESTAMP, expires_at TIMESTAMP");

  @Override
  public String name() {
    return "layout_partitions";
  }

  @Override
  public StructType schema() {
    return SCHEMA;
  }

  @Override
  public List<Row> rows(TableRef table, List<String> arguments) {
    return rows(table.partitions());
  }

  static List<Row> rows(List<PartitionSummary> partitions) {
    return partitions.stream()
        .map(
            partition ->
                RowFactory.create(
                    partition.id().orElse(null),
                    partition.totalRows().isPresent() ? partition.totalRows().getAsLong() : null,
                    partition.totalBytes(),
                    partition.totalFiles(),
                    partition.deletedRows(),
                    partition.lastModified(),
                    partition.expiresAt().orElse(null)))
        .toList();
  }
}
