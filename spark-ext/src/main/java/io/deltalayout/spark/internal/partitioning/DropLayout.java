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

/** Makes a table plain Delta again, in which nothing hides the stored columns. */
public final class DropLayout {
  private DropLayout() {}

  public static void run(TableRef table) {
    table.requireUndecorated("DROP LAYOUT");
    LayoutTransaction txn = table.startTransaction();
    Map<String, String> properties = Snapshots.properties(txn.metadata());
    List<String> keys = properties.keySet().stream().filter(LayoutProperty::isLayoutKey).toList();
    if (!keys.isEmpty()) {
      keys.forEach(properties::remove);
      txn.updateMetadata(
          Snapshots.with(txn.metadata(), txn.metadata().schema(), properties), false);
      var entry = new DeltaOperations.UnsetTableProperties(Scala.seq(keys), true);
      Committer.change(table, txn, List.of(), List.of(), entry);
    }
  }
}
