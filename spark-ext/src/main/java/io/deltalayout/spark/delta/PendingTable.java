package io.deltalayout.spark.delta;

import io.deltalayout.table.TableInfo;
import org.apache.spark.sql.delta.OptimisticTransaction;

/** A table as a transaction will leave it. */
public final class PendingTable {
  private PendingTable() {}

  public static TableInfo describe(String name, OptimisticTransaction txn) {
    return Snapshots.describe(
        name, txn.deltaLog(), txn.readVersion(), txn.metadata(), txn.protocol());
  }
}
