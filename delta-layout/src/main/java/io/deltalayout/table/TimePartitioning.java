package io.deltalayout.table;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's time transform, such as {@code days(_PARTITIONTIME)} or {@code months(`ts`)}.
 *
 * @param column the top-level column whose time decides; empty for ingestion time
 */
public record TimePartitioning(PartitionUnit unit, Optional<String> column) {
  public static final String PARTITION_TIME = "_PARTITIONTIME";
  public static final String PARTITION_DATE = "_PARTITIONDATE";
  public static final String DATE_COLUMN = "layout_date";
  public static final String HOUR_COLUMN = "layout_hour";

  private static final Pattern TRANSFORM =
      Pattern.compile("(\\w+)\\s*\\(\\s*(?:`((?:[^`]|``)++)`|([^`()\\s]+))\\s*\\)");

  public static TimePartitioning byIngestion(PartitionUnit unit) {
    return new TimePartitioning(unit, Optional.empty());
  }

  /** The transform of a column, or of {@code _PARTITIONTIME}. */
  public static TimePartitioning of(PartitionUnit unit, String name) {
    return new TimePartitioning(
        unit, Optional.of(name).filter(column -> !column.equalsIgnoreCase(PARTITION_TIME)));
  }

  /** The inverse of {@link #sql}; empty if the text is no time transform. */
  public static Optional<TimePartitioning> parse(String text) {
    Matcher transform = TRANSFORM.matcher(text.strip());
    if (!transform.matches()) {
      return Optional.empty();
    }
    String name =
        transform.group(2) == null ? transform.group(3) : transform.group(2).replace("``", "`");
    return PartitionUnit.ofTransform(transform.group(1)).map(unit -> of(unit, name));
  }

  public String sql() {
    return unit.transform() + "(" + column.map(SqlText::identifier).orElse(PARTITION_TIME) + ")";
  }

  public boolean isByIngestion() {
    return column.isEmpty();
  }

  /** The Delta partition columns that hold the time; they come before any others. */
  public List<String> storedColumns() {
    return unit == PartitionUnit.HOURS ? List.of(DATE_COLUMN, HOUR_COLUMN) : List.of(DATE_COLUMN);
  }

  /** A table's partitioning by this transform alone. */
  public PartitionScheme alone() {
    TableColumn date = TableColumn.of(DATE_COLUMN, ColumnKind.DATE);
    List<TableColumn> both = List.of(date, TableColumn.of(HOUR_COLUMN, ColumnKind.INTEGER));
    return new PartitionScheme(both.subList(0, storedColumns().size()), Optional.of(this));
  }

  public boolean hasPartitionDate() {
    return unit == PartitionUnit.HOURS || unit == PartitionUnit.DAYS;
  }
}
