package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.TableRef;
import java.util.List;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DeltaOptions;

/**
 * A write to an existing table, as Delta's writer would be given it.
 *
 * @param mode append or overwrite
 * @param partitionBy the writer's own, which may be none
 */
public record Insert(
    TableRef target, SaveMode mode, DeltaOptions options, List<String> partitionBy) {
  boolean isOverwrite() {
    return mode == SaveMode.Overwrite;
  }

  /** The entry that Delta would put in the history. */
  DeltaOperations.Write operation() {
    return DeltaShim.write(mode, Scala.seq(partitionBy), options);
  }
}
