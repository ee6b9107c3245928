package io.deltalayout.spark.internal.inspect;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.ops.upkeep.ScanEstimate;
import io.deltalayout.table.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import scala.collection.immutable.Seq;

/** Plans a query without running it, and asks each scan for its files. */
public final class ScanEstimates {
  private ScanEstimates() {}

  /** One for each table of files that the query names, though it may read none of them. */
  public static List<ScanEstimate> of(SparkSession spark, LogicalPlan query) {
    QueryExecution planned = spark.sessionState().executePlan(query, CommandExecutionMode.SKIP());
    if (planned.analyzed().exists(node -> node instanceof Command)) {
      throw new LayoutException("DRY RUN cannot plan a write. Give it the query alone.");
    }
    Map<Seq<Path>, List<PartitionDirectory>> scanned = new HashMap<>();
    for (SparkPlan node : nodes(planned.executedPlan())) {
      if (node instanceof FileSourceScanExec scan) {
        FileIndex index = scan.relation().location();
        var read = index.listFiles(known(scan.partitionFilters()), known(scan.dataFilters()));
        scanned
            .computeIfAbsent(index.rootPaths(), root -> new ArrayList<>())
            .addAll(Scala.list(read));
      }
    }
    Map<Seq<Path>, ScanEstimate> estimates = new LinkedHashMap<>();
    for (LogicalRelation table : Trees.find(planned.analyzed(), LogicalRelation.class)) {
      if (table.relation() instanceof HadoopFsRelation files) {
        estimates.computeIfAbsent(
            files.location().rootPaths(),
            root -> estimate(table, files.location(), scanned.getOrDefault(root, List.of())));
      }
    }
    return List.copyOf(estimates.values());
  }

  private static List<SparkPlan> nodes(SparkPlan plan) {
    return Scala.list(
        new AdaptiveSparkPlanHelper() {}.collectWithSubqueries(
            plan, Scala.<SparkPlan, SparkPlan>total(node -> node)));
  }

  /** A filter on a subquery's result has no value until the query runs. */
  private static Seq<Expression> known(Seq<Expression> filters) {
    return Scala.seq(
        Scala.stream(filters)
            .filter(filter -> !filter.exists(node -> node instanceof PlanExpression))
            .toList());
  }

  private static ScanEstimate estimate(
      LogicalRelation table, FileIndex index, List<PartitionDirectory> scanned) {
    Map<Path, Long> bytes = new HashMap<>();
    Set<InternalRow> partitions = new HashSet<>();
    for (PartitionDirectory partition : scanned) {
      for (FileStatusWithMetadata file : Scala.list(partition.files())) {
        bytes.put(file.getPath(), file.getLen());
        partitions.add(partition.values());
      }
    }
    Optional<Snapshot> delta =
        index instanceof TahoeLogFileIndex log ? Optional.of(log.getSnapshot()) : Optional.empty();
    String root = index.rootPaths().mkString(",");
    return new ScanEstimate(
        Scala.optional(table.catalogTable())
            .map(catalog -> catalog.identifier().unquotedString())
            .orElse(delta.isPresent() ? SqlText.ofPath(root) : root),
        bytes.size(),
        bytes.values().stream().mapToLong(Long::longValue).sum(),
        partitions.size(),
        delta.map(Snapshot::numOfFiles).orElseGet(() -> (long) index.inputFiles().length),
        delta.map(Snapshot::sizeInBytes).orElseGet(index::sizeInBytes));
  }
}
