package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.Overlap;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.spark.ops.optimize.ClusteringReport;
import io.deltalayout.table.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.commands.OptimizeTableCommand;
import org.apache.spark.sql.types.StructType;

/**
 * What OPTIMIZE adds to SQL: the rule that takes it over, its dry run and {@code
 * layout_clustering}.
 */
public final class OptimizeSql {
  private static final String CLUSTERING =
      "column_name STRING, total_files BIGINT, files_without_stats BIGINT, average_depth DOUBLE,"
          + " max_depth BIGINT, average_overlaps DOUBLE, clustering_ratio DOUBLE";
  private static final String GROUPS =
      "partition_id STRING, action STRING, ordered_by STRING, input_files BIGINT, input_bytes BIGINT,"
          + " output_files BIGINT, output_bytes BIGINT";

  private OptimizeSql() {}

  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(TakeOverOptimize::new);
    new TableFunction("layout_clustering", CLUSTERING, 1, OptimizeSql::clustering)
        .injectInto(extensions);
  }

  private static Stream<Row> clustering(TableRef table, List<String> columns) {
    ClusteringReport report = ClusteringMeasure.of(table, columns);
    return report.columns().entrySet().stream()
        .map(it -> row(it.getKey(), it.getValue(), report.ratio()));
  }

  private static Row row(TableColumn column, Overlap its, Optional<Double> ratio) {
    return TableFunction.row(
        column.name(),
        its.totalFiles(),
        its.filesWithoutStats(),
        its.averageDepth(),
        its.maxDepth(),
        its.averageOverlaps(),
        ratio);
  }

  /** {@code DRY RUN OPTIMIZE}: a row for each group of files that would be rewritten together. */
  public static Optional<LogicalPlan> parse(Tokens tokens) {
    return tokens.accept("DRY", "RUN")
            && tokens.at("OPTIMIZE")
            && tokens.statement() instanceof OptimizeTableCommand command
        ? Optional.of(
            new StatementPlan(
                "DryRunOptimize", StructType.fromDDL(GROUPS), spark -> groups(spark, command)))
        : Optional.empty();
  }

  private static List<Row> groups(SparkSession spark, OptimizeTableCommand command) {
    TableRef table =
        TableRef.of(
            spark, DeltaTableV2.extractFrom(Plans.analyze(spark, command.child()), "OPTIMIZE"));
    Optimize optimize =
        Optimize.prepare(table, TakeOverOptimize.request(spark, command)).requireOurs();
    Goal goal = optimize.plan().goal();
    String keys = goal.keys().stream().map(TableColumn::name).collect(Collectors.joining(", "));
    List<Row> rows = new ArrayList<>();
    for (RewriteGroup group : optimize.plan().groups()) {
      Optional<String> id = optimize.table().partitioning().idOf(group.partition());
      String order = group.action() == RewriteGroup.Action.MERGE ? null : keys;
      long files = group.files().size();
      long after = group.outputFiles(goal);
      rows.add(
          TableFunction.row(
              id, group.action(), order, files, group.bytes(), after, group.liveBytes()));
    }
    return rows;
  }
}
