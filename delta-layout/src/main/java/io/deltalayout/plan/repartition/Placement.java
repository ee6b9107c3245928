package io.deltalayout.plan.repartition;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.parquet.PartitionRule;
import io.deltalayout.stats.Bounds;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.Value;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out from the log alone which partition of a new partitioning holds a whole file. */
final class Placement {
  private final PartitionScheme from;
  private final PartitionScheme to;
  private final Optional<TableColumn> timeSource;
  private final Function<DataFile, List<Bounds>> reader;

  /** With no {@code timeSource}, a file's ingestion time decides. */
  Placement(TableState table, PartitionScheme to, Optional<TableColumn> timeSource) {
    this.from = table.partitioning();
    this.to = to;
    this.timeSource = timeSource;
    this.reader =
        Bounds.reader(
            table, Stream.concat(to.ordinaryColumns().stream(), timeSource.stream()).toList());
  }

  /**
   * The file's new partition values; empty if its rows may belong to several partitions.
   *
   * @param logValues its present ones as the log spells them, which those that stay keep
   */
  Optional<List<@Nullable String>> of(DataFile file, List<@Nullable String> logValues) {
    List<Bounds> bounds = reader.apply(file);
    List<@Nullable String> values = new ArrayList<>();
    if (to.time().isPresent()) {
      PartitionUnit unit = to.time().get().unit();
      Optional<TimePartition> time =
          timeSource.isEmpty()
              ? Optional.of(TimePartition.holding(ingestedAt(file), unit))
              : timeOf(bounds.get(bounds.size() - 1), timeSource.get().type(), unit);
      if (time.isEmpty() || (time.get().start().isEmpty() && to.isByIngestion())) {
        return Optional.empty();
      }
      values.addAll(time.get().storedValues());
    }
    for (int i = 0; i < to.ordinaryColumns().size(); i++) {
      TableColumn column = to.ordinaryColumns().get(i);
      Optional<String> only = onlyValue(bounds.get(i), column.type());
      if (from.columns().contains(column)) {
        values.add(logValues.get(from.columns().indexOf(column)));
      } else if (only.isPresent() || !bounds.get(i).mayHoldValue()) {
        values.add(only.orElse(null));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(values);
  }

  Instant ingestedAt(DataFile file) {
    return from.isByIngestion()
        ? from.timeOf(file.partition()).orElseThrow().startInstant()
        : Instant.EPOCH.plus(FileTags.firstIngestedMicros(file), ChronoUnit.MICROS);
  }

  private static Optional<TimePartition> timeOf(
      Bounds bounds, ColumnKind type, PartitionUnit unit) {
    if (!bounds.mayHoldValue()) {
      return Optional.of(new TimePartition(unit, Optional.empty()));
    }
    Function<Value, TimePartition> holding =
        time -> TimePartition.holding(((Value.Whole) time).value(), type, unit);
    Optional<TimePartition> first = bounds.low().map(holding);
    return first.filter(any -> !bounds.mayHoldNull() && bounds.high().map(holding).equals(first));
  }

  /** Only Delta spells values of other types as its readers expect. */
  private static Optional<String> onlyValue(Bounds bounds, ColumnKind type) {
    Value value = bounds.onlyValue().filter(any -> !bounds.mayHoldNull()).orElse(null);
    String text = value instanceof Value.Text given ? given.value() : "";
    if (value instanceof Value.Whole whole
        && (type == ColumnKind.INTEGER || type == ColumnKind.DATE)) {
      text =
          String.valueOf(
              type == ColumnKind.DATE ? LocalDate.ofEpochDay(whole.value()) : whole.value());
    }
    return PartitionRule.NO_PARTITION_VALUES.contains(text) ? Optional.empty() : Optional.of(text);
  }
}
