package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.List;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.commands.DeltaCommand;
import org.apache.spark.sql.delta.commands.VacuumCommand$;
import scala.Option;

/** Delta's {@code txnAppId} and {@code txnVersion}, from a write's options or from the session. */
record IdempotentWrite(CopyJob job, Option<DeltaOptions> options) {
  /** The logic is in a Scala trait, which any of Delta's commands can lend. */
  private static final DeltaCommand DELTA = VacuumCommand$.MODULE$;

  boolean isAlreadyCommitted() {
    return DELTA.hasBeenExecuted(job.txn(), job.spark(), options);
  }

  /** What records this write, so that a repeat of it is skipped. */
  List<Action> actions() {
    return Scala.list(
        DELTA.createSetTransaction(job.spark(), job.txn().deltaLog(), options).toList());
  }
}
