package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.spark.internal.sql.Statement;
import io.deltalayout.table.TableColumn;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** {@code DRY RUN OPTIMIZE}: a row for each group of files that would be rewritten together. */
public record OptimizeDryRun(Function<SparkSession, Optimize> prepare) implements Statement {
  @Override
  public StructType schema() {
    return StructType.fromDDL(
        "partition_id STRING, action STRING, ordered_by STRING, input_files BIGINT, input_bytes BIGINT,"
            + " output_files BIGINT, output_bytes BIGINT");
  }

  @Override
  public List<Row> run(SparkSession spark) {
    Optimize optimize = prepare.apply(spark).requireOurs();
    RewritePlan plan = optimize.plan();
    String keys =
        plan.goal().keys().stream().map(TableColumn::name).collect(Collectors.joining(", "));
    return plan.groups().stream()
        .map(
            group ->
                RowFactory.create(
                    optimize.table().partitioning().idOf(group.partition()).orElse(null),
                    group.action().name().toLowerCase(Locale.ROOT),
                    group.action() == RewriteGroup.Action.MERGE ? null : keys,
                    (long) group.files().size(),
                    group.bytes(),
                    group.outputFiles(plan.goal()),
                    group.liveBytes()))
        .toList();
  }
}
