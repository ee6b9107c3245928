package io.deltalayout.spark.internal.write;

import io.deltalayout.plan.Footer;
import io.deltalayout.storage.Unreadable;
import io.deltalayout.table.DataFile;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Reads footers with Spark's own Parquet, whose schemas Spark can convert and which the session may
 * give keys.
 */
public final class Footers {
  private Footers() {}

  /**
   * Reads those of some files of a table.
   *
   * @param maybeConstant the physical names of the columns to look at for {@link Footer#constants}
   */
  public static Map<DataFile, Footer> read(
      SparkSession spark, DeltaLog table, List<DataFile> files, List<String> maybeConstant) {
    Map<DataFile, Footer> footers = new HashMap<>();
    List<URI> paths =
        files.stream().map(file -> DataFile.locate(table.dataPath(), file.path()).toUri()).toList();
    ExecutorJob.OfItem<URI, Footer> read =
        (path, hadoop) -> summary(read(path, hadoop), maybeConstant);
    if (!files.isEmpty()) {
      ExecutorJob.calls(spark, table.newDeltaHadoopConf(), paths, 0, read)
          .forEach(footer -> footers.put(files.get(footers.size()), footer));
    }
    return footers;
  }

  public static ParquetMetadata read(URI file, Configuration hadoop) {
    Path path = new Path(file);
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(path, hadoop),
            HadoopReadOptions.builder(hadoop, path).build())) {
      return reader.getFooter();
    } catch (IOException | RuntimeException e) {
      throw Unreadable.dataFile(path, e);
    }
  }

  private static Footer summary(ParquetMetadata footer, List<String> maybeConstant) {
    MessageType schema = footer.getFileMetaData().getSchema();
    Map<String, Footer.Constant> constants = new HashMap<>();
    for (String name : maybeConstant) {
      if (schema.containsField(name) && schema.getType(name).isPrimitive()) {
        Type.ID id = schema.getType(name).getId();
        Set<List<@Nullable String>> values =
            footer.getBlocks().stream()
                .map(rows -> valuesOf(rows, name))
                .collect(Collectors.toSet());
        if (values.size() == 1 && values.iterator().next().size() == 1) {
          String value = values.iterator().next().get(0);
          constants.put(name, new Footer.Constant(id == null ? null : id.intValue(), value));
        }
      }
    }
    return new Footer(
        // Most files share one schema, and a task's result then holds it once.
        new ParquetToSparkSchemaConverter(SQLConf.get()).convert(schema).json().intern(),
        footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum(),
        footer.getBlocks().stream()
            .flatMap(rows -> rows.getColumns().stream())
            .map(chunk -> chunk.getCodec().name())
            .collect(Collectors.toSet()),
        constants);
  }

  /** The one value that a row group has in a column, or none if it may have several. */
  private static List<@Nullable String> valuesOf(BlockMetaData rows, String column) {
    Predicate<ColumnChunkMetaData> isIt = chunk -> chunk.getPath().equals(ColumnPath.get(column));
    Statistics<?> stats =
        rows.getColumns().stream().filter(isIt).findAny().orElseThrow().getStatistics();
    if (stats.getNumNulls() == rows.getRowCount()) {
      return Collections.singletonList(null);
    }
    return stats.getNumNulls() == 0
            && stats.hasNonNullValue()
            && stats.minAsString().equals(stats.maxAsString())
        ? List.of(stats.minAsString())
        : List.of();
  }
}
