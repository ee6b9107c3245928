package io.deltalayout.table;

import io.deltalayout.LayoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A {@code layout.} table property.
 *
 * @param parser throws {@link IllegalArgumentException}, saying what it expected
 */
public record LayoutProperty<T>(String key, Function<String, T> parser) {
  public static final String PREFIX = "layout.";
  public static final int MAX_ZORDER_COLUMNS = 4;

  public static final LayoutProperty<TimePartitioning> PARTITIONING =
      new LayoutProperty<>("layout.partitioning", LayoutProperty::transform);
  public static final LayoutProperty<Boolean> REQUIRE_PARTITION_FILTER =
      new LayoutProperty<>("layout.requirePartitionFilter", LayoutProperty::flag);
  public static final LayoutProperty<Duration> PARTITION_EXPIRATION =
      new LayoutProperty<>("layout.partitionExpiration", LayoutProperty::duration);
  public static final LayoutProperty<Integer> MAX_PARTITIONS =
      new LayoutProperty<>("layout.maxPartitions", LayoutProperty::count);
  public static final LayoutProperty<Boolean> CLUSTERING =
      new LayoutProperty<>("layout.clustering", LayoutProperty::flag);
  public static final LayoutProperty<List<String>> TIME_COLUMN =
      new LayoutProperty<>("layout.timeColumn", text -> columns(text, 1).get(0));
  public static final LayoutProperty<List<List<String>>> ZORDER_BY =
      new LayoutProperty<>("layout.zorderBy", text -> columns(text, MAX_ZORDER_COLUMNS));
  public static final LayoutProperty<Long> TARGET_FILE_SIZE =
      new LayoutProperty<>("layout.targetFileSize", LayoutProperty::size);
  public static final LayoutProperty<Boolean> AUTO_OPTIMIZE =
      new LayoutProperty<>("layout.autoOptimize", LayoutProperty::flag);
  public static final LayoutProperty<Double> MIN_CLUSTERING_RATIO =
      new LayoutProperty<>("layout.minClusteringRatio", LayoutProperty::ratio);
  public static final LayoutProperty<List<String>> ADVISOR_IGNORE =
      new LayoutProperty<>("layout.advisor.ignore", LayoutProperty::words);

  private static final List<LayoutProperty<?>> ALL =
      List.of(
          PARTITIONING,
          REQUIRE_PARTITION_FILTER,
          PARTITION_EXPIRATION,
          MAX_PARTITIONS,
          CLUSTERING,
          TIME_COLUMN,
          ZORDER_BY,
          TARGET_FILE_SIZE,
          AUTO_OPTIMIZE,
          MIN_CLUSTERING_RATIO,
          ADVISOR_IGNORE);

  private static final Pattern DURATION =
      Pattern.compile("(?:interval\\s+)?(\\d{1,7})\\s*(hour|day|week)s?");

  public static boolean isLayoutKey(String key) {
    return key.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
  }

  /** Refuses an unknown key or a bad value, and returns the property that the key names. */
  public static LayoutProperty<?> check(String table, String key, String value) {
    LayoutProperty<?> property =
        ALL.stream()
            .filter(known -> known.key.equalsIgnoreCase(key))
            .findFirst()
            .orElseThrow(() -> unknownKey(table, key));
    try {
      Object unused = property.parser.apply(value.strip());
      return property;
    } catch (IllegalArgumentException e) {
      throw new LayoutException(
          "Cannot set %s to '%s' on %s: %s.".formatted(property.key, value, table, e.getMessage()),
          e);
    }
  }

  /** A bad value reads as none, so that a table which holds one stays readable. */
  public Optional<T> in(Map<String, String> properties) {
    try {
      return properties.entrySet().stream()
          .filter(entry -> entry.getKey().equalsIgnoreCase(key))
          .findFirst()
          .map(entry -> parser.apply(entry.getValue().strip()));
    } catch (IllegalArgumentException badValue) {
      return Optional.empty();
    }
  }

  private static LayoutException unknownKey(String table, String key) {
    return LayoutException.of(
        "Cannot set %s on %s: there is no such property. The known ones are %s.",
        key, table, ALL.stream().map(LayoutProperty::key).collect(Collectors.joining(", ")));
  }

  private static void expect(boolean holds, String expected) {
    if (!holds) {
      throw new IllegalArgumentException("expected " + expected);
    }
  }

  private static TimePartitioning transform(String text) {
    return TimePartitioning.parse(text)
        .orElseThrow(() -> new IllegalArgumentException("expected a transform such as days(ts)"));
  }

  private static boolean flag(String text) {
    expect(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"), "true or false");
    return Boolean.parseBoolean(text);
  }

  private static Duration duration(String text) {
    Matcher duration = DURATION.matcher(text.toLowerCase(Locale.ROOT));
    expect(
        duration.matches() && Long.parseLong(duration.group(1)) > 0,
        "a positive number of hours, days or weeks, such as '90 days'");
    long amount = Long.parseLong(duration.group(1));
    return switch (duration.group(2)) {
      case "hour" -> Duration.ofHours(amount);
      case "day" -> Duration.ofDays(amount);
      default -> Duration.ofDays(amount * 7);
    };
  }

  private static int count(String text) {
    expect(text.matches("[1-9]\\d{0,8}"), "a positive whole number");
    return Integer.parseInt(text);
  }

  private static long size(String text) {
    long bytes = ByteSize.parse(text);
    expect(bytes >= ByteSize.KB, "a size of at least 1kb, such as 256mb");
    return bytes;
  }

  private static double ratio(String text) {
    expect(text.matches("0?\\.\\d+|0|1(\\.0+)?"), "a number from 0 to 1");
    return Double.parseDouble(text);
  }

  private static List<List<String>> columns(String text, int most) {
    List<List<String>> paths = SqlText.columnPaths(text);
    expect(paths.size() <= most, most == 1 ? "one column" : "at most " + most + " columns");
    return paths;
  }

  private static List<String> words(String text) {
    return Arrays.stream(text.toLowerCase(Locale.ROOT).split("[,\\s]+", -1))
        .filter(word -> !word.isEmpty())
        .toList();
  }
}
