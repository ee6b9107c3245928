package io.deltalayout.spark.internal.repartition;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.TableRef;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.hooks.GenerateSymlinkManifest$;

/** The symlink manifests through which Presto, Athena and Redshift read a table. */
final class Manifests {
  private Manifests() {}

  /** Delta's own update looks only in the folders of the new partitioning. */
  static void renewIfKept(TableRef table, OptimisticTransaction committed) {
    if ((Boolean)
        DeltaConfigs.SYMLINK_FORMAT_MANIFEST_ENABLED().fromMetaData(committed.metadata())) {
      DeltaLog log = committed.deltaLog();
      Path folder = new Path(log.dataPath(), GenerateSymlinkManifest$.MODULE$.MANIFEST_LOCATION());
      Scala.unchecked(() -> folder.getFileSystem(log.newDeltaHadoopConf()).delete(folder, true));
      GenerateSymlinkManifest$.MODULE$.generateFullManifest(
          table.spark(), log, committed.catalogTable());
    }
  }
}
