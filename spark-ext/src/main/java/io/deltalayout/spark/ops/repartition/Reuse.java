package io.deltalayout.spark.ops.repartition;

import io.deltalayout.storage.FileTransfer;
import io.deltalayout.storage.Parallel;
import io.deltalayout.table.Partition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.actions.AddFile;
import org.jspecify.annotations.Nullable;

/**
 * Gives files a second name in their new partition, by link or copy, and decodes no row.
 *
 * <p>Adding the old name again with new partition values would be cheaper still. But RESTORE leaves
 * alone every file whose name is in both versions, so undoing the change would then read such files
 * with the wrong partition values.
 */
record Reuse(Change change) {
  List<AddFile> place(List<FilePlan.Reused> files) {
    FileTransfer transfer = new FileTransfer(change.txn().deltaLog().newDeltaHadoopConf(), true);
    return Parallel.map(
        files,
        reused -> {
          String name = "part-00000-" + UUID.randomUUID() + ".c000.parquet";
          transfer.copy(
              new Path(change.locationOf(reused.file())),
              new Path(change.txn().deltaLog().dataPath(), name));
          return action(reused, name);
        });
  }

  private AddFile action(FilePlan.Reused reused, String path) {
    return Change.action(
        reused.file().action(),
        path,
        logValues(reused.partition()),
        System.currentTimeMillis(),
        reused.stats(),
        Change.ingestionTags(List.of(reused.file().file())));
  }

  private Map<String, @Nullable String> logValues(Partition partition) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    change
        .after()
        .partitioning()
        .columns()
        .forEach(
            column ->
                values.put(column.physicalPath().get(0), partition.values().get(values.size())));
    return values;
  }
}
