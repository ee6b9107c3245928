package io.deltalayout.spark.internal.maintenance;

import io.deltalayout.cluster.Effort;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Committed;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.optimize.OptimizeRequest;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaColumnMapping;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * What some commits wrote to a table, which is where maintenance has something to do.
 *
 * @param partitions as the log has their values
 */
record Written(Set<Map<String, String>> partitions, long bytes) {

  /** Empty for a commit that added no rows, as those of maintenance itself do not. */
  static Optional<Written> by(Committed commit) {
    List<AddFile> files =
        Scala.stream(commit.actions())
            .filter(action -> action instanceof AddFile file && file.dataChange())
            .map(AddFile.class::cast)
            .toList();
    Set<Map<String, String>> partitions = new HashSet<>();
    files.forEach(file -> partitions.add(Scala.javaMap(file.partitionValues())));
    long bytes = files.stream().mapToLong(AddFile::size).sum();
    return files.isEmpty() ? Optional.empty() : Optional.of(new Written(partitions, bytes));
  }

  /** By path, because the catalog may not yet know a table that the commit created. */
  static TableRef table(Committed commit) {
    DeltaLog log = commit.snapshot().deltaLog();
    SparkSession spark = commit.spark();
    Option<CatalogTable> entry = commit.transaction().catalogTable();
    return TableRef.of(spark, DeltaShim.table(spark, log.dataPath(), entry, log.options()));
  }

  Written plus(Written later) {
    Set<Map<String, String>> all = new HashSet<>(partitions);
    all.addAll(later.partitions);
    return new Written(all, bytes + later.bytes);
  }

  /** A run over the partitions written, so that its cost does not follow the table's size. */
  OptimizeRequest request(Snapshot snapshot) {
    OptimizeRequest request = OptimizeRequest.DEFAULT.withEffort(Effort.THRIFTY).automatic();
    for (StructField column : snapshot.metadata().partitionSchema().fields()) {
      request = request.withWhere(hasWrittenValue(column));
    }
    return request;
  }

  private Expression hasWrittenValue(StructField field) {
    Column column = Plans.named(field.name());
    Set<@Nullable String> values = new HashSet<>();
    partitions.forEach(
        partition -> values.add(partition.get(DeltaColumnMapping.getPhysicalName(field))));
    Column isWritten =
        column.isin(
            values.stream().map(value -> functions.lit(value).cast(field.dataType())).toArray());
    return Plans.expression(values.contains(null) ? isWritten.or(column.isNull()) : isWritten);
  }
}
