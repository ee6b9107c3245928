package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.table.DataFile;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The row that Delta's OPTIMIZE returns, filled in by name because its fields vary by version. */
public final class StockResult {
  private StockResult() {}

  static Row ofRunning(TableRef table, OptimizeRequest request, StructType schema) {
    long start = System.currentTimeMillis();
    Optimize run = Optimize.prepare(table, request);
    OptimizeOutcome outcome = run.run();
    List<DeletionVectorDescriptor> vectors = outcome.removedDeletionVectors();
    Set<DataFile> removed = new HashSet<>(outcome.removed());
    boolean zorder = run.plan().goal().isZOrder();
    Map<String, Object> metrics = new HashMap<>();
    metrics.put("numFilesAdded", outcome.added().size());
    metrics.put("numFilesRemoved", removed.size());
    metrics.put("filesAdded", sizes(outcome.added()));
    metrics.put("filesRemoved", sizes(outcome.removed()));
    metrics.put(
        "partitionsOptimized", removed.stream().map(DataFile::partition).distinct().count());
    metrics.put("numBins", outcome.rewrites().size());
    metrics.put("numBatches", outcome.commits());
    metrics.put("totalConsideredFiles", run.files().size());
    metrics.put(
        "totalFilesSkipped", run.files().stream().filter(f -> !removed.contains(f)).count());
    metrics.put("preserveInsertionOrder", !zorder);
    metrics.put("startTimeMs", start);
    metrics.put("endTimeMs", System.currentTimeMillis());
    metrics.put("totalClusterParallelism", table.spark().sparkContext().defaultParallelism());
    metrics.put("numTableColumns", run.table().schema().columns().size());
    metrics.put("numTableColumnsWithStats", run.columnsWithStats().size());
    if (!vectors.isEmpty()) {
      long rows = vectors.stream().mapToLong(DeletionVectorDescriptor::cardinality).sum();
      metrics.put(
          "deletionVectorStats",
          Map.of(
              "numDeletionVectorsRemoved", vectors.size(), "numDeletionVectorRowsRemoved", rows));
    }
    if (zorder) {
      metrics.put("zOrderStats", zorderStats(run, outcome));
    }
    return row(schema, Map.of("path", run.table().location(), "metrics", metrics));
  }

  private static Map<String, Object> sizes(List<DataFile> files) {
    LongSummaryStatistics bytes = files.stream().mapToLong(DataFile::bytes).summaryStatistics();
    Map<String, Object> sizes =
        new HashMap<>(
            Map.of("min", bytes.getMin(), "max", bytes.getMax(), "avg", bytes.getAverage()));
    sizes.putAll(Map.of("totalFiles", bytes.getCount(), "totalSize", bytes.getSum()));
    return files.isEmpty() ? Map.of() : sizes;
  }

  private static Map<String, Object> zorderStats(Optimize run, OptimizeOutcome outcome) {
    Predicate<DataFile> clustered = FileTags.zorderedBy(run.plan().goal().zorderBy());
    return Map.of(
        "strategyName", "incremental",
        "inputCubeFiles", totals(run.files().stream().filter(clustered)),
        "inputOtherFiles", totals(run.files().stream().filter(clustered.negate())),
        "inputNumCubes",
            run.files().stream().filter(clustered).map(FileTags::generation).distinct().count(),
        "mergedFiles", totals(outcome.removed().stream()),
        "numOutputCubes", outcome.rewrites().size());
  }

  private static Map<String, Object> totals(Stream<DataFile> files) {
    LongSummaryStatistics bytes = files.mapToLong(DataFile::bytes).summaryStatistics();
    return Map.of("num", bytes.getCount(), "size", bytes.getSum());
  }

  private static Row row(StructType schema, Map<?, ?> values) {
    return RowFactory.create(
        Arrays.stream(schema.fields()).map(f -> value(f, values.get(f.name()))).toArray());
  }

  private static @Nullable Object value(StructField field, @Nullable Object value) {
    if (value instanceof Map<?, ?> struct) {
      return row((StructType) field.dataType(), struct);
    } else if (value instanceof Integer count) {
      return count.longValue();
    }
    if (value != null || field.nullable()) {
      return value;
    }
    return field.dataType().equals(DataTypes.DoubleType) ? Double.valueOf(0) : (Object) 0L;
  }
}
