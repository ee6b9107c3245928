package io.deltalayout.spark;

import io.deltalayout.spark.delta.Plans;
import io.deltalayout.spark.delta.TableRef;
import io.deltalayout.spark.ops.DropLayout;
import io.deltalayout.spark.ops.expire.ExpirePartitions;
import io.deltalayout.table.PartitionSummary;
import io.deltalayout.table.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The Java entry point: one table, by name or path, and what can be done to its layout. */
public final class DeltaLayout {
  private final SparkSession spark;
  private final List<String> nameParts;

  private DeltaLayout(SparkSession spark, List<String> nameParts) {
    this.spark = spark;
    this.nameParts = List.copyOf(nameParts);
  }

  /** Takes a name as SQL spells it, decorated or not. */
  public static DeltaLayout forName(SparkSession spark, String name) {
    return new DeltaLayout(spark, Plans.nameParts(spark, name));
  }

  public static DeltaLayout forPath(SparkSession spark, String path) {
    return new DeltaLayout(spark, List.of("delta", TableRef.qualified(spark, path)));
  }

  /** One time partition of this table, such as {@code 20240301}. */
  public DeltaLayout partition(String id) {
    List<String> decorated = new ArrayList<>(nameParts);
    decorated.add(decorated.remove(decorated.size() - 1) + "$" + id);
    return new DeltaLayout(spark, decorated);
  }

  public Dataset<Row> toDF() {
    return spark.table(sqlName());
  }

  /** As {@code layout_partitions}. */
  public List<PartitionSummary> partitions() {
    return table().partitions();
  }

  /** As {@code ALTER TABLE ... EXPIRE PARTITIONS}; returns what was removed. */
  public List<PartitionSummary> expirePartitions() {
    return ExpirePartitions.runOnRequest(table(), false);
  }

  /** As {@code ALTER TABLE ... DROP LAYOUT}. */
  public void dropLayout() {
    DropLayout.run(table());
  }

  private TableRef table() {
    return TableRef.named(spark, nameParts);
  }

  private String sqlName() {
    return nameParts.stream().map(SqlText::identifier).collect(Collectors.joining("."));
  }
}
