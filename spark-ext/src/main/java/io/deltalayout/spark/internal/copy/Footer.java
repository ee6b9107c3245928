package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.write.Footers;
import io.deltalayout.spark.internal.write.PerFile;
import java.io.Serializable;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * What a copy needs from a Parquet file's footer.
 *
 * @param schemaJson the columns that the file holds, as a Spark struct type
 * @param rows includes rows that a deletion vector hides
 * @param codecs by Parquet's names
 */
record Footer(String schemaJson, long rows, Set<String> codecs) implements Serializable {
  static Map<URI, Footer> read(CopyJob job, List<LiveFile> files) {
    if (files.isEmpty()) {
      return Map.of();
    }
    List<URI> paths = files.stream().map(job::locationOf).toList();
    List<Footer> footers =
        job.readingSource(
            () ->
                PerFile.map(
                    job.spark(),
                    job.source().deltaLog().newDeltaHadoopConf(),
                    paths,
                    0,
                    Footer::read));
    Map<URI, Footer> byPath = new HashMap<>();
    for (int i = 0; i < paths.size(); i++) {
      byPath.put(paths.get(i), footers.get(i));
    }
    return byPath;
  }

  private static Footer read(URI file, Configuration hadoop) {
    ParquetMetadata footer = Footers.read(file, hadoop);
    StructType schema =
        new ParquetToSparkSchemaConverter(SQLConf.get())
            .convert(footer.getFileMetaData().getSchema());
    // Most files share one schema, and a task's result then holds it once.
    return new Footer(
        schema.json().intern(),
        Footers.rows(footer),
        footer.getBlocks().stream()
            .flatMap(rowGroup -> rowGroup.getColumns().stream())
            .map(chunk -> chunk.getCodec().name())
            .collect(Collectors.toSet()));
  }
}
