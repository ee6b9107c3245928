package io.deltalayout.spark;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.repartition.ChangePartitioning;
import io.deltalayout.spark.internal.repartition.RepartitionRequest;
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
    return spark.withActive(Scala.thunk(() -> prepare().run()));
  }

  /** What {@link #execute} would do. It changes nothing. */
  public RepartitionResult dryRun() {
    return spark.withActive(Scala.thunk(() -> prepare().dryRun()));
  }

  private ChangePartitioning prepare() {
    return ChangePartitioning.prepare(TableRef.named(spark, table), request);
  }
}
