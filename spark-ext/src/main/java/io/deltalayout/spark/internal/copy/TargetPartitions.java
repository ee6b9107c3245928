package io.deltalayout.spark.internal.copy;

import io.deltalayout.plan.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.PartitionValues;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.table.PartitionScheme;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Conditions on the target's partitions. */
final class TargetPartitions {
  private TargetPartitions() {}

  /** Holds for exactly the partitions that the files go to, however the log spells their values. */
  static Expression receiving(CopyJob job, List<PlannedFile> files) {
    StructField[] columns = job.txn.metadata().partitionSchema().fields();
    if (columns.length == 0 || files.isEmpty()) {
      return Plans.literal(!files.isEmpty());
    }
    Option<String> zone = Option.apply(Snapshots.sessionZone(job.spark()).getId());
    List<Expression> selected = Stream.of(columns).map(Padding::asSelected).toList();
    List<Object> partitions = new ArrayList<>();
    for (List<@Nullable String> texts : distinctValues(files)) {
      Object[] typed = new Object[columns.length];
      for (int i = 0; i < columns.length; i++) {
        Expression value = new Cast(Plans.literal(texts.get(i)), columns[i].dataType(), zone);
        typed[i] =
            Exprs.replace(selected.get(i), node -> node instanceof Attribute ? value : node)
                .eval(null);
      }
      partitions.add(new GenericInternalRow(typed));
    }
    List<Expression> namesAndValues = new ArrayList<>();
    for (StructField column : columns) {
      namesAndValues.add(Plans.literal(column.name()));
      namesAndValues.add(Padding.asSelected(column));
    }
    // In a struct NULL equals NULL, and one node serves any number of partitions.
    return new InSet(
        new CreateNamedStruct(Scala.seq(namesAndValues)), Scala.seq(partitions).toSet());
  }

  /** The files in the selected partitions. A concurrent write to those will fail the commit. */
  static List<LiveFile> read(CopyJob job, Expression selected) {
    List<Expression> filters = List.of(selected);
    List<LiveFile> files = LiveFiles.list(job.spark(), job.txn.snapshot(), filters);
    job.txn.trackReadPredicates(Scala.seq(filters), true, true);

    return files;
  }

  /** The files that go to a partition where the condition is not true. */
  static List<PlannedFile> outside(CopyJob job, List<PlannedFile> files, Expression condition) {
    PartitionScheme partitioning = job.txn.table().partitioning();
    Function<List<@Nullable String>, scala.collection.immutable.Map<String, String>> inLog =
        values -> Scala.map(partitioning.byName(values));
    Function<scala.collection.immutable.Map<String, String>, Row> verdict =
        PartitionValues.evaluate(
            job.spark(),
            job.txn.metadata(),
            distinctValues(files).stream().map(inLog).toList(),
            List.of(condition));
    return files.stream()
        .filter(f -> !Objects.equals(verdict.apply(inLog.apply(f.partitionValues())).get(0), true))
        .toList();
  }

  private static List<List<@Nullable String>> distinctValues(List<PlannedFile> files) {
    return files.stream().map(PlannedFile::partitionValues).distinct().toList();
  }
}
