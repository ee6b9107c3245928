package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.table.LayoutProperty;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.delta.DeltaOperations;

/**
 * Makes a table plain Delta again: without {@code layout.partitioning}, nothing hides its columns.
 */
public final class DropLayout {
  private DropLayout() {}

  public static void run(TableRef table) {
    table.requireUndecorated("DROP LAYOUT");
    LayoutTransaction transaction = table.startTransaction();
    Map<String, String> properties = Scala.javaMap(transaction.metadata().configuration());
    List<String> keys = properties.keySet().stream().filter(LayoutProperty::isLayoutKey).toList();
    if (!keys.isEmpty()) {
      keys.forEach(properties::remove);
      transaction.updateMetadata(
          Snapshots.with(transaction.metadata(), transaction.metadata().schema(), properties),
          false);
      Committer.change(
          table,
          transaction,
          List.of(),
          List.of(),
          new DeltaOperations.UnsetTableProperties(Scala.seq(keys), true));
    }
  }
}
