package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import java.io.Serializable;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.actions.AddFile;

/**
 * Where new data files go.
 *
 * @param root the table's folder
 * @param prefix the start of their paths, as the log spells them
 */
public record DataFolder(String root, String prefix) implements Serializable {
  /** A new file, by its path as the log spells it. */
  public record Output(String path, long bytes, long modifiedAtMillis, String stats)
      implements Serializable {
    public AddFile added(
        scala.collection.immutable.Map<String, String> partitionValues,
        Map<String, String> tags,
        boolean dataChange) {
      return DeltaShim.addFile(
          path, partitionValues, bytes, modifiedAtMillis, dataChange, stats, Scala.map(tags));
    }
  }

  /** Beside an old file, unless that lies outside the table or where VACUUM does not look. */
  public static DataFolder beside(String root, String oldPath) {
    String folder = oldPath.substring(0, oldPath.lastIndexOf('/') + 1);
    return new DataFolder(root, folder.matches("(([^/:_.][^/:]*|_[^/:]*=[^/:]*)/)*") ? folder : "");
  }

  Path newPath(String codec) {
    String kind =
        codec.equals("UNCOMPRESSED") ? "" : "." + codec.toLowerCase(Locale.ROOT).replace("_", "");
    String name = "part-00000-%s-c000%s.parquet".formatted(UUID.randomUUID(), kind);
    return new Path(root, new Path(URI.create(prefix + name)));
  }

  public Output output(WrittenFile file) {
    return new Output(
        prefix + file.path().getName(), file.bytes(), file.modifiedAtMillis(), file.stats());
  }
}
