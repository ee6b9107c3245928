package io.deltalayout.plan.repartition;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.FileStats;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimeText;
import io.deltalayout.table.Value;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Works out from the log alone which partition of a new partitioning holds a whole file. */
public final class Placement {
  /** Until 1972 some zones' offsets had seconds, which Delta's statistics leave out. */
  private static final LocalDateTime FIRST_TRUSTED_TIME = LocalDateTime.of(1973, 1, 1, 0, 0);

  /** Some writers cut both bounds of a string to this length, and so make them look equal. */
  private static final int STRING_PREFIX = 32;

  private final PartitionScheme from;
  private final PartitionScheme to;
  private final Optional<TableColumn> timeSource;
  private final Map<TableColumn, StatsReader> readers = new HashMap<>();

  /**
   * Places files that are partitioned one way into another.
   *
   * @param timeSource the column whose time decides; empty where the file's ingestion time does
   */
  public Placement(PartitionScheme from, PartitionScheme to, Optional<TableColumn> timeSource) {
    this.from = from;
    this.to = to;
    this.timeSource = timeSource;
  }

  /**
   * The file's new partition values, in order; empty if its rows may belong to several.
   *
   * @param logValues its present ones as the log spells them, which those that stay keep
   */
  public Optional<PartitionKey> of(
      DataFile file, Map<String, ? extends @Nullable String> logValues) {
    List<@Nullable String> values = new ArrayList<>();
    if (to.time().isPresent()) {
      Optional<TimePartition> time = timeOf(file, to.time().get().unit());
      if (time.isEmpty() || (time.get().start().isEmpty() && to.isByIngestion())) {
        return Optional.empty();
      }
      Optional<LocalDateTime> start = time.get().start();
      values.add(start.map(at -> at.toLocalDate().toString()).orElse(null));
      if (to.time().get().unit() == PartitionUnit.HOURS) {
        values.add(start.map(at -> Integer.toString(at.getHour())).orElse(null));
      }
    }
    for (TableColumn column : to.ordinaryColumns()) {
      if (from.columns().contains(column)) {
        values.add(logValues.get(column.physicalPath().get(0)));
        continue;
      }
      FileStats stats = stats(file, column);
      Optional<String> value = onlyValue(stats.columns().get(0), column.type());
      if (value.isEmpty() && !isAllNull(stats)) {
        return Optional.empty();
      }
      values.add(value.orElse(null));
    }
    return Optional.of(new PartitionKey(values));
  }

  private Optional<TimePartition> timeOf(DataFile file, PartitionUnit unit) {
    if (timeSource.isEmpty()) {
      return Optional.of(
          from.isByIngestion()
              ? new TimePartition(unit, from.timeOf(file.partition()).orElseThrow().start())
              : holding(FileTags.firstIngestedMicros(file), unit));
    }
    TableColumn column = timeSource.get();
    int position = from.columns().indexOf(column);
    if (position >= 0) {
      String text = file.partition().values().get(position);
      return Optional.of(
          text == null
              ? new TimePartition(unit, Optional.empty())
              : TimePartition.holding(TimeText.instant(text, ZoneOffset.UTC), unit));
    }
    FileStats stats = stats(file, column);
    LoggedStats bounds = stats.columns().get(0);
    if (!hasNoNulls(bounds)) {
      return Optional.of(new TimePartition(unit, Optional.empty()))
          .filter(unused -> isAllNull(stats));
    }
    long micros = column.type() == ColumnKind.DATE ? TimeUnit.DAYS.toMicros(1) : 1;
    TimePartition first =
        holding(((Value.Whole) bounds.min().orElseThrow()).value() * micros, unit);
    TimePartition last = holding(((Value.Whole) bounds.max().orElseThrow()).value() * micros, unit);
    return Optional.of(first)
        .filter(last::equals)
        .filter(time -> !time.start().orElseThrow().isBefore(FIRST_TRUSTED_TIME));
  }

  private static TimePartition holding(long epochMicros, PartitionUnit unit) {
    return TimePartition.holding(Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS), unit);
  }

  private FileStats stats(DataFile file, TableColumn column) {
    return readers.computeIfAbsent(column, unused -> new StatsReader(List.of(column))).read(file);
  }

  private static boolean hasNoNulls(LoggedStats stats) {
    return stats.hasBounds() && stats.nulls().equals(OptionalLong.of(0));
  }

  private static boolean isAllNull(FileStats stats) {
    return stats.rows().isPresent() && stats.rows().equals(stats.columns().get(0).nulls());
  }

  /** The bounds of other types are rounded, so equal ones prove nothing. */
  private static Optional<String> onlyValue(LoggedStats stats, ColumnKind type) {
    if (!hasNoNulls(stats) || !stats.min().equals(stats.max())) {
      return Optional.empty();
    }
    Value value = stats.min().orElseThrow();
    return switch (type) {
      case INTEGER -> Optional.of(Long.toString(((Value.Whole) value).value()));
      case DATE -> Optional.of(LocalDate.ofEpochDay(((Value.Whole) value).value()).toString());
      case STRING ->
          Optional.of(((Value.Text) value).value())
              .filter(text -> !text.isEmpty() && text.length() < STRING_PREFIX);
      default -> Optional.empty();
    };
  }
}
