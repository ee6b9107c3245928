package io.deltalayout.spark.internal.copy;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampType;

/** Which partition of the target each partition of the source goes to. */
final class PartitionPairing {
  private final TableRef source;
  private final Snapshot sourceSnapshot;
  private final TableRef target;
  private final Snapshot targetSnapshot;
  private final PartitionScheme from;
  private final PartitionScheme to;

  /** Conjuncts on each table's partition columns. */
  record Filters(List<Expression> inSource, List<Expression> inTarget) {}

  PartitionPairing(
      TableRef source, Snapshot sourceSnapshot, TableRef target, Snapshot targetSnapshot) {
    this.source = source;
    this.sourceSnapshot = sourceSnapshot;
    this.target = target;
    this.targetSnapshot = targetSnapshot;
    this.from = source.describe(sourceSnapshot).partitioning();
    this.to = target.describe(targetSnapshot).partitioning();
  }

  /** Whether the target's decorator gives the rows a time that they do not have in the source. */
  boolean redates() {
    return target.decorator().isPresent()
        && (source.decorator().isPresent()
            ? !source.decorator().equals(target.decorator())
            : to.isByIngestion() && from.time().isEmpty());
  }

  /** See {@link CopyJob#newPartitionValues}. Refuses partitionings that do not pair. */
  Map<String, Expression> newPartitionValues() {
    requirePairing();
    Map<String, Expression> values = new LinkedHashMap<>();
    if (redates()) {
      TimePartition time = target.decorator().orElseThrow();
      if (time.start().isEmpty()) {
        throw refusal("an ingestion time is never NULL. Name a real partition.");
      }
      for (Expression value : StoredColumns.values(time)) {
        values.put(to.columns().get(values.size()).name(), value);
      }
    }
    for (TableColumn column : to.ordinaryColumns()) {
      StructField from = StoredColumns.field(sourceSnapshot.schema(), column.name()).orElseThrow();
      StructField into = targetSnapshot.schema().apply(column.name());
      DataType had = from.dataType();
      DataType wanted = into.dataType();
      if (!had.equals(wanted) || Padding.differs(from, into)) {
        if (!survivesAsText(wanted)) {
          throw refusal(
              "partition column %s is %s in the source and %s in the target. Use INSERT instead."
                  .formatted(column.name(), had.sql(), wanted.sql()));
        }
        values.put(column.name(), SourceRows.cast(Padding.asSelected(from), wanted));
      }
    }
    return values;
  }

  /** Whether a cast to STRING gives what Delta would put in the log. */
  static boolean survivesAsText(DataType type) {
    return !(type instanceof TimestampType || type instanceof BinaryType);
  }

  private void requirePairing() {
    boolean columnDecides =
        !to.isByIngestion() || (source.decorator().isPresent() && !from.isByIngestion());
    if (redates() && columnDecides) {
      throw refusal(
          "decorators may differ only between ingestion-time tables, since elsewhere a column"
              + " decides the partition. Name the same partition on both sides.");
    }
    if (!names(from).equals(names(to)) || !(redates() || transform(from).equals(transform(to)))) {
      String wayOut =
          to.isByIngestion() && !from.isPartitioned()
              ? "Name the target's partition with a decorator, or use INSERT."
              : "Use INSERT instead.";
      throw refusal(
          "the source is %s and the target is %s. %s"
              .formatted(describe(from), describe(to), wayOut));
    }
  }

  private static Set<String> names(PartitionScheme partitioning) {
    return partitioning.ordinaryColumns().stream()
        .map(column -> column.name().toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  private static Optional<String> transform(PartitionScheme partitioning) {
    return partitioning.time().map(time -> time.sql().toLowerCase(Locale.ROOT));
  }

  private static String describe(PartitionScheme partitioning) {
    return partitioning.isPartitioned()
        ? "partitioned by " + String.join(", ", partitioning.sqlItems())
        : "not partitioned";
  }

  /** A decorator on one side alone selects that partition on both. */
  Filters select(Optional<Expression> where) {
    TableRef undecorated = new TableRef(source.spark(), source.table(), Optional.empty());
    // Resolved once, so that both sides see one current_date().
    List<Expression> conditions = PartitionFilters.of(undecorated, sourceSnapshot, where);
    if (!conditions.stream().allMatch(Expression::deterministic)) {
      throw refusal("WHERE must give the same answer each time. Name the partitions instead.");
    }
    if (redates() && !names(from).containsAll(usedColumns(conditions))) {
      throw refusal("the decorators already name the times. Take the time out of WHERE.");
    }
    List<Expression> inSource = new ArrayList<>(conditions);
    List<Expression> inTarget = new ArrayList<>(conditions);
    Optional<TimePartition> read =
        redates() ? source.decorator() : source.decorator().or(target::decorator);
    Optional<TimePartition> written = target.decorator().or(source::decorator);
    read.ifPresent(time -> inSource.add(PartitionFilters.selecting(time, from)));
    written.ifPresent(time -> inTarget.add(PartitionFilters.selecting(time, to)));
    return new Filters(inSource, inTarget);
  }

  private static List<String> usedColumns(List<Expression> conditions) {
    return conditions.stream()
        .flatMap(condition -> Exprs.columnsOf(condition).stream())
        .map(column -> column.name().toLowerCase(Locale.ROOT))
        .toList();
  }

  private LayoutException refusal(String causeAndWayOut) {
    return new LayoutException(CopyJob.refusal(source.name(), target) + causeAndWayOut);
  }
}
