package io.deltalayout.spark.internal.optimize;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.delta.Conditions;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.stats.Condition;
import io.deltalayout.stats.Proof;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.types.StructType;

/**
 * What a decorator and WHERE select.
 *
 * @param onPartitions conjuncts of partition columns alone
 * @param onTime the others, which select every file that may hold a matching row
 */
public record Selection(List<Expression> onPartitions, List<Expression> onTime) {
  static Selection of(TableRef table, Snapshot snapshot, Optional<Expression> where) {
    TableState info = table.describe(snapshot);
    Set<String> partitionColumns = topLevelNames(info.partitioning().columns().stream());
    Set<String> timeColumns =
        topLevelNames(
            Stream.concat(
                TimeColumn.declared(info).stream(),
                info.dataColumns().stream().filter(column -> column.type().isTime())));
    List<Expression> onPartitions =
        new ArrayList<>(PartitionFilters.of(table, snapshot, Optional.empty()));
    List<Expression> onTime = new ArrayList<>();
    Optional<Expression> resolved =
        where.map(all -> PartitionFilters.resolve(table, snapshot, all));
    for (Expression conjunct : resolved.map(Exprs::conjuncts).orElse(List.of())) {
      List<String> others =
          Exprs.columnsOf(conjunct).stream()
              .map(Attribute::name)
              .filter(name -> !partitionColumns.contains(name))
              .toList();
      for (String name : others) {
        if (!timeColumns.contains(name)) {
          throw LayoutException.of(
              "Cannot optimize %s: WHERE takes partition columns or the time column, and %s is neither.",
              table.name(), name);
        }
      }
      (others.isEmpty() ? onPartitions : onTime).add(conjunct);
    }
    return new Selection(onPartitions, onTime);
  }

  private static Set<String> topLevelNames(Stream<TableColumn> columns) {
    return columns
        .map(column -> column.path().get(0))
        .collect(Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
  }

  public List<Expression> all() {
    return Stream.concat(onPartitions.stream(), onTime.stream()).toList();
  }

  /** Of the files of the selected partitions, those in the selected time. */
  List<LiveFile> narrow(TableState table, StructType schema, List<LiveFile> files) {
    List<Condition> parts = onTime.stream().map(new Conditions(table, schema)::of).toList();
    Function<DataFile, Proof.Verdict> proof = Proof.of(new Condition.AllOf(parts), table);
    return onTime.isEmpty()
        ? files
        : files.stream().filter(file -> proof.apply(file.file()) != Proof.Verdict.NO_ROW).toList();
  }
}
