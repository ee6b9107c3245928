package io.deltalayout.spark.internal.repartition;

import io.deltalayout.spark.internal.write.FileMover;
import io.deltalayout.table.PartitionKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.delta.DeltaLog;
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
    DeltaLog log = change.txn().deltaLog();
    List<FileMover.Order> orders =
        files.stream()
            .map(
                each ->
                    new FileMover.Order(
                        change.locationOf(each.file()),
                        each.file().file().bytes(),
                        logValues(each.partition())))
            .toList();
    List<FileMover.Moved> moved =
        new FileMover(change.spark(), log, log, change.txn().metadata()).move(orders);
    return IntStream.range(0, files.size())
        .mapToObj(i -> action(files.get(i), moved.get(i).path()))
        .toList();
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

  private Map<String, @Nullable String> logValues(PartitionKey partition) {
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
