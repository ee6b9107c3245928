package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.Goal;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Option;

/**
 * Delta's OPTIMIZE in the table's history, with its metrics and a count for each way of rewriting.
 */
public final class OptimizeOperation extends DeltaOperations.Optimize {
  private static final long serialVersionUID = 1L;

  private final Map<String, String> metrics = new HashMap<>();

  public OptimizeOperation(
      List<Expression> where, Goal goal, boolean auto, OptimizeOutcome commit) {
    super(
        Scala.seq(where),
        Scala.seq(goal.zorderBy().stream().map(TableColumn::name).toList()),
        auto,
        Option.empty(),
        goal.effort() == Effort.FULL);
    long[] sizes = commit.added().stream().mapToLong(DataFile::bytes).sorted().toArray();
    List<String> quartiles = List.of("min", "p25", "p50", "p75", "max");
    for (int i = 0; i < quartiles.size(); i++) {
      put(
          quartiles.get(i) + "FileSize",
          sizes.length == 0 ? 0 : sizes[Math.min(sizes.length * i / 4, sizes.length - 1)]);
    }
    put("numAddedFiles", sizes.length);
    put("numRemovedFiles", commit.removed().size());
    put("numAddedBytes", commit.addedBytes());
    put("numRemovedBytes", commit.removedBytes());
    put("numDeletionVectorsRemoved", commit.removedDeletionVectors().size());
    put("numFilesStitched", commit.filesBy(Rewrite.Method.STITCHED));
    put("numFilesReordered", commit.filesBy(Rewrite.Method.REORDERED));
    put("numFilesRewritten", commit.filesBy(Rewrite.Method.REWRITTEN));
  }

  private void put(String metric, long value) {
    metrics.put(metric, Long.toString(value));
  }

  @Override
  public scala.collection.immutable.Map<String, String> transformMetrics(
      scala.collection.immutable.Map<String, SQLMetric> unused) {
    return Scala.map(metrics);
  }
}
