package io.deltalayout.spark.ops.copy;

import io.deltalayout.spark.delta.Scala;
import io.deltalayout.spark.delta.TableRef;
import java.util.List;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DeltaOptions;
import scala.Option;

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
    return new DeltaOperations.Write(
        mode,
        Option.apply(Scala.seq(partitionBy)),
        options.replaceWhere(),
        options.userMetadata(),
        flag(options.isDynamicPartitionOverwriteMode()),
        Option.empty(),
        flag(options.canMergeSchema()),
        Option.empty(),
        Option.empty());
  }

  private static Option<Object> flag(boolean set) {
    return set ? Option.apply(true) : Option.empty();
  }
}
