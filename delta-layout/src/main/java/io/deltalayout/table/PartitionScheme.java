package io.deltalayout.table;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a table is partitioned.
 *
 * @param columns Delta's partition columns, a time transform's stored columns first
 */
public record PartitionScheme(List<TableColumn> columns, Optional<TimePartitioning> time) {
  public static final PartitionScheme NONE = new PartitionScheme(List.of(), Optional.empty());

  public PartitionScheme {
    columns = List.copyOf(columns);
  }

  /**
   * A recorded transform counts only while the columns match it: a writer without the extension may
   * have replaced the partitioning and left the property behind.
   */
  static PartitionScheme of(List<TableColumn> columns, Optional<TimePartitioning> recorded) {
    List<String> names = columns.stream().map(TableColumn::name).toList();
    boolean matches =
        recorded.isPresent()
            && Collections.indexOfSubList(names, recorded.get().storedColumns()) == 0
            && columns.get(0).type() == ColumnKind.DATE;
    return new PartitionScheme(columns, matches ? recorded : Optional.empty());
  }

  public boolean isPartitioned() {
    return !columns.isEmpty();
  }

  public boolean isByIngestion() {
    return time.filter(TimePartitioning::isByIngestion).isPresent();
  }

  /** The unit of decorators and expiry, which a table with one DATE partition column also has. */
  public Optional<PartitionUnit> decoratorUnit() {
    return time.map(TimePartitioning::unit)
        .or(() -> timeColumns().stream().findAny().map(date -> PartitionUnit.DAYS));
  }

  /** The columns that a decorator names: a DATE, and for hours the hour. Empty if none does. */
  public List<TableColumn> timeColumns() {
    List<TableColumn> dates =
        columns.stream().filter(column -> column.type() == ColumnKind.DATE).toList();
    return time.map(by -> columns.subList(0, by.storedColumns().size()))
        .orElse(dates.size() == 1 ? dates : List.of());
  }

  /** The partition columns that the user declared. */
  public List<TableColumn> ordinaryColumns() {
    return columns.subList(time.map(t -> t.storedColumns().size()).orElse(0), columns.size());
  }

  /**
   * Reads a file's partition values, which the log keys by physical name.
   *
   * @param zone the reader's, in which Delta reads a timestamp that was written with no offset
   */
  public PartitionKey partitionOf(Map<String, ? extends @Nullable String> logValues, ZoneId zone) {
    return partitionOf(inOrder(logValues), zone);
  }

  public PartitionKey partitionOf(List<@Nullable String> logValues, ZoneId zone) {
    List<@Nullable String> values = new ArrayList<>(columns.size());
    for (TableColumn column : columns) {
      String text = logValues.get(values.size());
      values.add(text == null || text.isEmpty() ? null : canonical(text, column.type(), zone));
    }
    return new PartitionKey(values);
  }

  /** The names by which the log keys partition values. */
  public List<String> physicalNames() {
    return columns.stream().map(column -> column.physicalPath().get(0)).toList();
  }

  /** A file's partition values as the log spells them, in the order of the columns. */
  public List<@Nullable String> inOrder(Map<String, ? extends @Nullable String> logValues) {
    List<@Nullable String> values = new ArrayList<>(columns.size());
    columns.forEach(column -> values.add(logValues.get(column.physicalPath().get(0))));
    return values;
  }

  /** The inverse of {@link #inOrder}. */
  public Map<String, @Nullable String> byName(List<@Nullable String> logValues) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    columns.forEach(
        column -> values.put(column.physicalPath().get(0), logValues.get(values.size())));
    return values;
  }

  /** Whether two texts, or NULLs, spell one value of a type that has no time of day. */
  public static boolean isSameValue(
      @Nullable String left, @Nullable String right, ColumnKind type) {
    return (left == null || right == null)
        ? Objects.equals(left, right)
        : canonical(left, type, ZoneOffset.UTC).equals(canonical(right, type, ZoneOffset.UTC));
  }

  private static String canonical(String text, ColumnKind type, ZoneId zone) {
    try {
      return switch (type) {
        case TIMESTAMP -> TimeText.instant(text, zone).toString();
        case TIMESTAMP_NTZ -> TimeText.instant(text, ZoneOffset.UTC).toString().replace("Z", "");
        case INTEGER -> Long.toString(Long.parseLong(text));
        case FLOAT -> Float.toString(Float.parseFloat(text));
        case DOUBLE -> Double.toString(Double.parseDouble(text));
        case DECIMAL -> new BigDecimal(text).stripTrailingZeros().toPlainString();
        default -> text;
      };
    } catch (DateTimeException | NumberFormatException unknownSpelling) {
      return text;
    }
  }

  /** The time that a decorator would name this partition by, if the table has decorators. */
  public Optional<TimePartition> timeOf(PartitionKey partition) {
    return decoratorUnit().map(unit -> new TimePartition(unit, startOf(partition, unit)));
  }

  private Optional<LocalDateTime> startOf(PartitionKey partition, PartitionUnit unit) {
    String hour = unit == PartitionUnit.HOURS ? partition.values().get(1) : null;
    return Optional.ofNullable(partition.values().get(columns.indexOf(timeColumns().get(0))))
        .map(date -> LocalDate.parse(date).atStartOfDay())
        .map(day -> hour == null ? day : day.plusHours(Long.parseLong(hour)));
  }

  /** {@code 20240301}, {@code 20240301/region=eu} or {@code a=1/b=x}; empty if unpartitioned. */
  public Optional<String> idOf(PartitionKey partition) {
    List<String> parts = new ArrayList<>();
    if (time.isPresent()) {
      parts.add(timeOf(partition).orElseThrow().id());
    }
    for (int i = columns.size() - ordinaryColumns().size(); i < columns.size(); i++) {
      String value = Objects.requireNonNullElse(partition.values().get(i), "__NULL__");
      parts.add(columns.get(i).name() + "=" + value);
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(String.join("/", parts));
  }

  /** The items of {@code PARTITIONED BY (...)}. */
  public List<String> sqlItems() {
    List<String> items = new ArrayList<>();
    time.ifPresent(transform -> items.add(transform.sql()));
    ordinaryColumns().forEach(column -> items.add(column.sqlName()));
    return items;
  }
}
