package io.deltalayout.spark.internal.write;

import io.deltalayout.storage.Unreadable;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;

/** Reads Parquet footers with Spark's own Parquet, whose schemas Spark can convert. */
public final class Footers {
  private Footers() {}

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

  /** Includes those that a deletion vector hides. */
  public static long rows(ParquetMetadata footer) {
    return footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
  }
}
