package io.deltalayout.spark;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.inspect.ScanEstimates;
import io.deltalayout.spark.internal.inspect.StorageSets;
import io.deltalayout.spark.internal.optimize.ClusteringMeasure;
import io.deltalayout.spark.internal.partitioning.DropLayout;
import io.deltalayout.spark.internal.partitioning.ExpirePartitions;
import io.deltalayout.spark.internal.portable.PartitionOverwrite;
import io.deltalayout.spark.internal.portable.SqlTable;
import io.deltalayout.spark.internal.repartition.RepartitionRequest;
import io.deltalayout.spark.internal.repartition.RepartitionSql;
import io.deltalayout.spark.ops.optimize.ClusteringReport;
import io.deltalayout.spark.ops.upkeep.ScanEstimate;
import io.deltalayout.storagesets.StorageSet;
import io.deltalayout.table.PartitionSummary;
import io.deltalayout.table.SqlText;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The Java entry point: one table, by name or path, and what can be done to its layout.
 *
 * <p>{@link #advise}, {@link #partitions} and {@link #overwritePartitions} work on any Delta,
 * Databricks' included. The rest needs open-source Delta and {@link LayoutExtensions}.
 */
public final class DeltaLayout {
  private final SparkSession spark;
  private final List<String> nameParts;

  private DeltaLayout(SparkSession spark, List<String> nameParts) {
    this.spark = spark;
    this.nameParts = List.copyOf(nameParts);
  }

  /** Takes a name as SQL spells it, decorated or not. */
  public static DeltaLayout forName(SparkSession spark, String name) {
    return new DeltaLayout(spark, SqlTable.nameParts(name));
  }

  public static DeltaLayout forPath(SparkSession spark, String path) {
    return new DeltaLayout(spark, SqlTable.namePartsOfPath(spark, path));
  }

  /** One time partition of this table, such as {@code 20240301}. */
  public DeltaLayout partition(String id) {
    List<String> decorated = new ArrayList<>(nameParts);
    decorated.add(decorated.remove(decorated.size() - 1) + "$" + id);
    return new DeltaLayout(spark, decorated);
  }

  public Dataset<Row> toDF() {
    return spark.table(SqlText.path(nameParts));
  }

  /** As {@code DRY RUN} of a query: what it would scan of each Delta table. */
  public static List<ScanEstimate> dryRun(Dataset<?> query) {
    requireExtension(query.sparkSession(), "dryRun", "Use EXPLAIN here.");
    return ScanEstimates.of(query.sparkSession(), query.queryExecution().analyzed());
  }

  /** As {@code layout_advice}, with the what-if, a workload and the reports. */
  public AdviceBuilder advise() {
    return new AdviceBuilder(spark, nameParts);
  }

  /** As {@code layout_partitions}. */
  public List<PartitionSummary> partitions() {
    return SqlTable.hasExtension(spark)
        ? TableRef.named(spark, nameParts).partitions()
        : SqlTable.named(spark, nameParts).partitions();
  }

  /**
   * Replaces, in one commit, the one {@link #partition} that this names, or else every partition
   * that the rows belong to. Columns match by name.
   */
  public void overwritePartitions(Dataset<Row> rows) {
    if (SqlTable.hasExtension(spark)) {
      TableRef table = TableRef.named(spark, nameParts);
      PartitionOverwrite.runWithExtension(
          table.describe(table.snapshot()),
          SqlText.path(nameParts),
          table.decorator().isPresent(),
          rows);
    } else {
      PartitionOverwrite.run(SqlTable.named(spark, nameParts), rows);
    }
  }

  /** As {@code COPY PARTITIONS FROM source TO} this table, with a name as SQL spells it. */
  public CopyBuilder copyPartitionsFrom(String source) {
    requireExtension("copyPartitionsFrom", "Use overwritePartitions(spark.table(source)) here.");
    return new CopyBuilder(spark, nameParts, source);
  }

  /** As {@code OPTIMIZE}. */
  public OptimizeBuilder optimize() {
    requireExtension("optimize", "Use your runtime's own OPTIMIZE here.");
    return new OptimizeBuilder(spark, nameParts);
  }

  /** As {@code layout_clustering}. */
  public ClusteringReport clustering(String... columns) {
    return ClusteringMeasure.of(table("clustering"), List.of(columns));
  }

  /** As {@code delta-layout maintain}. */
  public MaintainBuilder maintain() {
    requireExtension("maintain", "Use your runtime's own OPTIMIZE here.");
    return new MaintainBuilder(spark, nameParts);
  }

  /** As {@code layout_storage_sets}. */
  public List<StorageSet> storageSets() {
    return StorageSets.of(table("storageSets"));
  }

  /** As {@code ALTER TABLE ... PARTITIONED BY}, with items such as {@code days(ts), region}. */
  public RepartitionBuilder partitionedBy(String items) {
    requireExtension("partitionedBy", "advise() gives a fix that runs here.");
    return new RepartitionBuilder(spark, nameParts, RepartitionSql.items(spark, items));
  }

  /** As {@code ALTER TABLE ... NOT PARTITIONED}. */
  public RepartitionBuilder notPartitioned() {
    requireExtension("notPartitioned", "advise() gives a fix that runs here.");
    return new RepartitionBuilder(spark, nameParts, RepartitionRequest.NOT_PARTITIONED);
  }

  /** As {@code ALTER TABLE ... EXPIRE PARTITIONS}; returns what was removed. */
  public List<PartitionSummary> expirePartitions() {
    return ExpirePartitions.runOnRequest(table("expirePartitions"), false);
  }

  /** As {@code ALTER TABLE ... DROP LAYOUT}. */
  public void dropLayout() {
    DropLayout.run(table("dropLayout"));
  }

  private TableRef table(String call) {
    requireExtension(call, "Without it there are advise, partitions and overwritePartitions.");
    return TableRef.named(spark, nameParts);
  }

  private void requireExtension(String call, String wayOut) {
    requireExtension(spark, call + " on " + SqlText.path(nameParts), wayOut);
  }

  private static void requireExtension(SparkSession spark, String what, String wayOut) {
    if (!SqlTable.hasExtension(spark)) {
      throw LayoutException.of(
          "%s needs open-source Delta, with spark.sql.extensions set to io.deltalayout.spark.LayoutExtensions. %s",
          what, wayOut);
    }
  }
}
