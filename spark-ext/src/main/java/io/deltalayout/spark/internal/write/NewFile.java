package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import java.util.Map;
import org.apache.spark.sql.delta.actions.AddFile;
import org.jspecify.annotations.Nullable;

/** Builds the action for a file that brings new rows. Delta assigns its row ids at the commit. */
public final class NewFile {
  private NewFile() {}

  public static AddFile action(
      String path,
      Map<String, @Nullable String> partitionValues,
      long bytes,
      long modifiedAtMillis,
      @Nullable String stats,
      Map<String, String> tags) {
    return DeltaShim.addFile(
        path, Scala.map(partitionValues), bytes, modifiedAtMillis, true, stats, Scala.map(tags));
  }
}
