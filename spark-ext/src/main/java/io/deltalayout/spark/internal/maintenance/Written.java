package io.deltalayout.spark.internal.maintenance;

import io.deltalayout.cluster.Effort;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Committed;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.optimize.OptimizeRequest;
import io.deltalayout.table.SqlText;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaColumnMapping;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * What some commits wrote to a table, which is where maintenance has something to do.
 *
 * @param partitions as the log has their values
 */
record Written(Set<Map<String, String>> partitions, long bytes) {

  /** Empty for a commit that added no rows, as those of maintenance itself do not. */
  static Optional<Written> by(Committed commit) {
    List<AddFile> files =
        Scala.<Action>list(commit.actions()).stream()
            .filter(action -> action instanceof AddFile file && file.dataChange())
            .map(AddFile.class::cast)
            .toList();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Written(
            files.stream()
                .map(file -> Scala.javaMap(file.partitionValues()))
                .collect(Collectors.toSet()),
            files.stream().mapToLong(AddFile::size).sum()));
  }

  /** By path, because the catalog may not yet know a table that the commit created. */
  static TableRef table(Committed commit) {
    DeltaLog log = commit.snapshot().deltaLog();
    return TableRef.of(
        commit.spark(),
        DeltaShim.table(
            commit.spark(), log.dataPath(), commit.transaction().catalogTable(), log.options()));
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
    Column column = functions.col(SqlText.identifier(field.name()));
    Set<@Nullable String> values = new HashSet<>();
    partitions.forEach(
        partition -> values.add(partition.get(DeltaColumnMapping.getPhysicalName(field))));
    Column isWritten =
        column.isin(
            values.stream().map(value -> functions.lit(value).cast(field.dataType())).toArray());
    return Plans.expression(values.contains(null) ? isWritten.or(column.isNull()) : isWritten);
  }
}
