package io.deltalayout.spark.internal.delta;

import io.deltalayout.table.TableState;
import org.apache.spark.sql.delta.OptimisticTransaction;

/** A table as a transaction will leave it. */
public final class PendingTable {
  private PendingTable() {}

  public static TableState describe(String name, OptimisticTransaction txn) {
    return Snapshots.describe(
        name, txn.deltaLog(), txn.readVersion(), txn.metadata(), txn.protocol());
  }
}
