package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.table.ByteSize;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;

/** Refuses to collect more of a log than the driver can hold, where it would stall and then die. */
public final class ListingLimit {
  private static final String SETTING = "spark.deltalayout.maxListingSize";
  private static final double SHARE_OF_HEAP = 0.8;

  /** What a file's action, description and place in a plan take, besides their texts. */
  private static final long BYTES_PER_FILE = 900;

  /** An entry holds a random name, so no checkpoint packs it smaller than a fortieth of that. */
  private static final long MOST_GROWTH = 40;

  private ListingLimit() {}

  /** The refusal. */
  public static final class Exceeded extends LayoutException {
    private static final long serialVersionUID = 1L;

    private Exceeded(String message) {
      super(message);
    }
  }

  /** Costs a Spark job only where the log is large enough to matter. */
  static Stream<AddFile> collect(Snapshot snapshot, Dataset<AddFile> files, int entriesPerFile) {
    long limit =
        Settings.size(files.sparkSession(), SETTING)
            .orElse((long) (Runtime.getRuntime().maxMemory() * SHARE_OF_HEAP));
    long logBytes = snapshot.checkpointSizeInBytes() + snapshot.deltaFileSizeInBytes();
    if (logBytes * MOST_GROWTH * entriesPerFile <= limit) {
      return files.collectAsList().stream();
    }
    Row all =
        files.selectExpr("count(*)", "nvl(sum(length(path) + nvl(length(stats), 0)), 0)").first();
    long needed = (all.getLong(0) * BYTES_PER_FILE + all.getLong(1)) * entriesPerFile;
    if (needed > limit) {
      throw new Exceeded(
          "The %s selected files of %s would take %s on the driver, and the limit is %s. Select fewer partitions at a time, or raise spark.driver.memory or %s."
              .formatted(
                  all.getLong(0),
                  snapshot.deltaLog().dataPath(),
                  ByteSize.format(needed),
                  ByteSize.format(limit),
                  SETTING));
    }
    return files.collectAsList().stream();
  }
}
