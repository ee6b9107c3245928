package io.deltalayout.spark;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.maintenance.Maintenance;
import io.deltalayout.spark.ops.upkeep.MaintenanceResult;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;

/** Expires a table's old partitions and then optimizes it, like {@code maintain}. */
public final class MaintainBuilder {
  private final SparkSession spark;
  private final List<String> nameParts;
  private OptionalLong budgetBytes = OptionalLong.empty();

  MaintainBuilder(SparkSession spark, List<String> nameParts) {
    this.spark = spark;
    this.nameParts = nameParts;
  }

  /** The most that this run may rewrite. A later run does the rest. */
  public MaintainBuilder budget(long bytes) {
    if (bytes < 0) {
      throw LayoutException.of("A budget cannot be negative, and %s is.", bytes);
    }
    budgetBytes = OptionalLong.of(bytes);
    return this;
  }

  public MaintenanceResult execute() {
    return Maintenance.run(TableRef.named(spark, nameParts), budgetBytes);
  }
}
