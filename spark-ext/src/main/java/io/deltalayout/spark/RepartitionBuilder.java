package io.deltalayout.spark;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.repartition.RepartitionRequest;
import io.deltalayout.spark.internal.repartition.RepartitionStatement;
import io.deltalayout.spark.ops.repartition.RepartitionResult;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Changes a table's partitioning in one commit, as {@code ALTER TABLE ... PARTITIONED BY} does. */
public final class RepartitionBuilder {
  private final SparkSession spark;
  private final List<String> table;
  private RepartitionRequest request;

  RepartitionBuilder(SparkSession spark, List<String> table, RepartitionRequest request) {
    this.spark = spark;
    this.table = table;
    this.request = request;
  }

  /** Gives rows their ingestion time from this column, and not from when their file arrived. */
  public RepartitionBuilder from(String column) {
    request = request.withFrom(column);
    return this;
  }

  /**
   * Goes ahead although jobs overwrite partitions, the change feed is on, or ingestion times would
   * be lost.
   */
  public RepartitionBuilder force() {
    request = request.forced();
    return this;
  }

  public RepartitionResult execute() {
    return run(false);
  }

  /** What {@link #execute} would do. It changes nothing. */
  public RepartitionResult dryRun() {
    return run(true);
  }

  private RepartitionResult run(boolean planOnly) {
    return spark.withActive(
        Scala.thunk(() -> new RepartitionStatement(table, request, planOnly).execute(spark)));
  }
}
