package io.deltalayout.spark.internal.repartition;

import io.deltalayout.spark.internal.write.Footers;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Asks a file's footer whether the file itself holds its partition's values. Delta 4.4 writes them
 * by default; most other writers do not, and a copied or converted file may hold different ones.
 */
record HeldValues(URI file, List<Expected> columns) implements Serializable {
  /**
   * @param id its field id, where column mapping reads by id
   * @param value as the log spells it
   */
  record Expected(String name, @Nullable Integer id, DataType type, @Nullable String value)
      implements Serializable {}

  /** The file's rows if it holds every value, else -1. */
  long rowsIfHeld(Configuration hadoop) {
    ParquetMetadata footer = Footers.read(file, hadoop);
    MessageType schema = footer.getFileMetaData().getSchema();
    boolean held =
        columns.stream()
            .allMatch(
                column ->
                    hasField(schema, column)
                        && footer.getBlocks().stream().allMatch(rows -> holds(rows, column)));
    return held ? Footers.rows(footer) : -1;
  }

  private static boolean hasField(MessageType schema, Expected column) {
    if (!schema.containsField(column.name())) {
      return false;
    }
    Type field = schema.getType(column.name());
    StructType read =
        new ParquetToSparkSchemaConverter(SQLConf.get()).convert(new MessageType("file", field));
    return read.fields()[0].dataType().equals(column.type())
        && (column.id() == null || new Type.ID(column.id()).equals(field.getId()));
  }

  private static boolean holds(BlockMetaData rows, Expected column) {
    Statistics<?> stats =
        rows.getColumns().stream()
            .filter(chunk -> List.of(chunk.getPath().toArray()).equals(List.of(column.name())))
            .findAny()
            .orElseThrow()
            .getStatistics();
    if (column.value() == null) {
      return stats.getNumNulls() == rows.getRowCount();
    }
    return stats.getNumNulls() == 0
        && stats.hasNonNullValue()
        && column.value().equals(stats.minAsString())
        && column.value().equals(stats.maxAsString());
  }
}
