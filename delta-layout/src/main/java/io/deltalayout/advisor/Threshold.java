package io.deltalayout.advisor;

import io.deltalayout.LayoutException;
import io.deltalayout.table.ByteSize;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A limit that a rule judges by. Each is a flag of {@code advise}. */
public enum Threshold {
  MIN_TABLE_SIZE(Kind.SIZE, "1tb", "Partition only a table of this size."),
  MIN_PARTITION_SIZE(Kind.SIZE, "1gb", "Keep partitions at least this large."),
  WARN_PARTITIONS(Kind.COUNT, "4000", "Warn of more partitions than this."),
  MAX_PARTITIONS(Kind.COUNT, "10000", "More partitions than this are critical."),
  ID_VALUES(
      Kind.COUNT,
      "100",
      "A partition column named like an id is one from this many values, any other from ten times as many."),
  SKEW_SHARE(Kind.SHARE, "0.5", "The largest twentieth of the partitions may hold this share."),
  MIN_PARTITION_ROWS(Kind.COUNT, "1000000", "The rows that an ingestion-time partition needs."),
  SMALL_FILE_SHARE(Kind.SHARE, "0.25", "Compact when that would remove this share of the files."),
  MIN_SMALL_FILES(Kind.COUNT, "8", "Compact only to remove at least this many files."),
  DELETED_SHARE(Kind.SHARE, "0.1", "Compact when this share of the rows is deleted."),
  UNORDERED_SHARE(
      Kind.SHARE, "0.2", "Order is lost when more than this share of the bytes needs sorting."),
  MISSING_STATS_SHARE(Kind.SHARE, "0.1", "This share of the bytes may lack a column's statistics."),
  MIN_SAVING(Kind.SHARE, "0.33", "Partition or Z-order only to cut the bytes read by this share."),
  TINY_TABLE_SIZE(Kind.SIZE, "1gb", "A smaller table gets info at most, unless it has many files."),
  TINY_TABLE_FILES(
      Kind.COUNT, "1000", "A table with this many files is never too small to matter.");

  /** How a threshold is written. */
  public enum Kind {
    SIZE,
    COUNT,
    SHARE
  }

  private final Kind kind;
  private final String defaultValue;
  private final String meaning;

  Threshold(Kind kind, String defaultValue, String meaning) {
    this.kind = kind;
    this.defaultValue = defaultValue;
    this.meaning = meaning;
  }

  /** From its flag without the dashes, such as {@code min-table-size}. */
  public static Threshold named(String key) {
    List<String> keys = Arrays.stream(values()).map(Threshold::key).toList();
    if (!keys.contains(key.toLowerCase(Locale.ROOT))) {
      throw LayoutException.of("There is no threshold %s. The known ones are %s.", key, keys);
    }
    return values()[keys.indexOf(key.toLowerCase(Locale.ROOT))];
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public Kind kind() {
    return kind;
  }

  public String defaultValue() {
    return defaultValue;
  }

  public String meaning() {
    return meaning;
  }

  double parse(String text) {
    try {
      return switch (kind) {
        case SIZE -> (double) ByteSize.parse(text);
        case COUNT -> number(text, "\\d{1,15}", "a whole number");
        case SHARE -> number(text, "0?\\.\\d+|0|1(\\.0+)?", "a number from 0 to 1");
      };
    } catch (IllegalArgumentException e) {
      throw new LayoutException(
          "Cannot set %s to '%s': %s.".formatted(key(), text, e.getMessage()), e);
    }
  }

  private static double number(String text, String form, String expected) {
    if (!text.matches(form)) {
      throw new IllegalArgumentException("expected " + expected);
    }
    return Double.parseDouble(text);
  }
}
