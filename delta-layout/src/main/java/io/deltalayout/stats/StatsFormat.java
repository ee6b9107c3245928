package io.deltalayout.stats;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.FileStats;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.Value;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * Writes a file's statistics as Delta does.
 *
 * @param columns those that the table keeps statistics for
 * @param stringPrefix how many characters of a string's bounds to keep
 * @param marksTightBounds whether the table may have deletion vectors
 */
public record StatsFormat(List<TableColumn> columns, int stringPrefix, boolean marksTightBounds)
    implements Serializable {
  private static final DateTimeFormatter MILLISECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final String GREATEST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);

  /** What decoding leaves of bytes that are no UTF-8, and which may sort anywhere. */
  private static final int REPLACEMENT_CHARACTER = 0xFFFD;

  /** Such bounds may lie outside the values, and Delta answers min and max from tight ones. */
  private static final Pattern WIDE = Pattern.compile("\"tightBounds\"\\s*:\\s*false");

  public StatsFormat {
    columns = List.copyOf(columns);
  }

  /** Joins the files' statistics of some columns. Empty unless each file's are complete. */
  public static Optional<Map<TableColumn, LoggedStats>> merged(
      List<TableColumn> columns, List<DataFile> files, long rows) {
    StatsReader reader = new StatsReader(columns);
    List<FileStats> parts = files.stream().map(reader::read).toList();
    if (parts.stream().anyMatch(part -> part.rows().isEmpty())
        || parts.stream().mapToLong(part -> part.rows().getAsLong()).sum() != rows
        || files.stream().anyMatch(file -> WIDE.matcher(file.statsJson().orElse("")).find())) {
      return Optional.empty();
    }
    Map<TableColumn, LoggedStats> merged = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      List<LoggedStats> all = new ArrayList<>();
      for (FileStats part : parts) {
        LoggedStats stats = part.columns().get(i);
        boolean needsBounds =
            columns.get(i).type().hasBounds() && !stats.nulls().equals(part.rows());
        if (stats.nulls().isEmpty() || (needsBounds && !stats.hasBounds())) {
          return Optional.empty();
        }
        all.add(stats);
      }
      merged.put(
          columns.get(i),
          new LoggedStats(
              all.stream().flatMap(stats -> stats.min().stream()).min(Comparator.naturalOrder()),
              all.stream().flatMap(stats -> stats.max().stream()).max(Comparator.naturalOrder()),
              OptionalLong.of(all.stream().mapToLong(stats -> stats.nulls().orElseThrow()).sum())));
    }
    return Optional.of(merged);
  }

  /** Cuts the bounds of a string column to the prefix, so that they still bound it. */
  public LoggedStats shortened(LoggedStats stats) {
    if (!(stats.min().orElse(null) instanceof Value.Text min
        && stats.max().orElse(null) instanceof Value.Text max)) {
      return stats;
    }
    String start = prefix(max.value());
    String rest = max.value().substring(start.length());
    Optional<Value> upper = Optional.empty();
    if (rest.isEmpty()) {
      upper = Optional.of(max);
    } else if (rest.codePointAt(0) != REPLACEMENT_CHARACTER
        && !rest.startsWith(GREATEST_CHARACTER)) {
      upper = Optional.of(new Value.Text(start + GREATEST_CHARACTER));
    }
    return new LoggedStats(Optional.of(new Value.Text(prefix(min.value()))), upper, stats.nulls());
  }

  private String prefix(String text) {
    int[] kept =
        text.codePoints().limit(stringPrefix).takeWhile(c -> c != REPLACEMENT_CHARACTER).toArray();
    return new String(kept, 0, kept.length);
  }

  /** A column that {@code stats} lacks is in no file, and so all NULL. */
  public String json(long rows, Map<TableColumn, LoggedStats> stats) {
    LoggedStats absent = new LoggedStats(Optional.empty(), Optional.empty(), OptionalLong.of(rows));
    ObjectNode root = JSON.createObjectNode().put("numRecords", rows);
    columns.forEach(column -> put(root, column, stats.getOrDefault(column, absent)));
    return (marksTightBounds ? root.put("tightBounds", true) : root).toString();
  }

  /** A file's statistics with its count of rows, and with those of more columns. */
  public static String extended(DataFile file, long rows, Map<TableColumn, LoggedStats> more) {
    ObjectNode root = parse(file.statsJson().orElse("{}")).put("numRecords", rows);
    more.forEach((column, stats) -> put(root, column, stats));
    return root.toString();
  }

  private static ObjectNode parse(String json) {
    try {
      return JSON.readTree(json) instanceof ObjectNode stats ? stats : JSON.createObjectNode();
    } catch (JsonProcessingException damaged) {
      return JSON.createObjectNode();
    }
  }

  private static void put(ObjectNode root, TableColumn column, LoggedStats stats) {
    if (column.type().hasBounds()) {
      stats.min().ifPresent(min -> put(root, "minValues", column, column.type(), min));
      stats.max().ifPresent(max -> put(root, "maxValues", column, column.type(), max));
    }
    stats
        .nulls()
        .ifPresent(n -> put(root, "nullCount", column, ColumnKind.INTEGER, new Value.Whole(n)));
  }

  private static void put(
      ObjectNode root, String key, TableColumn column, ColumnKind type, Value value) {
    ObjectNode parent = root.withObjectProperty(key);
    List<String> path = column.physicalPath();
    for (String struct : path.subList(0, path.size() - 1)) {
      parent = parent.withObjectProperty(struct);
    }
    String name = path.get(path.size() - 1);
    if (value instanceof Value.Text text) {
      parent.put(name, text.value());
    } else if (value instanceof Value.Decimal decimal) {
      parent.put(name, decimal.value());
    } else if (value instanceof Value.Real real && type == ColumnKind.FLOAT) {
      parent.put(name, (float) real.value());
    } else if (value instanceof Value.Real real) {
      parent.put(name, real.value());
    } else if (type.isTime()) {
      ObjectNode holder = parent;
      timeText(((Value.Whole) value).value(), type).ifPresent(text -> holder.put(name, text));
    } else {
      parent.put(name, ((Value.Whole) value).value());
    }
  }

  /** Readers disagree on years outside 1 to 9999, and allow for the cut to milliseconds. */
  private static Optional<String> timeText(long time, ColumnKind type) {
    long day = type == ColumnKind.DATE ? time : Math.floorDiv(time, MICROS_PER_DAY);
    if (day < FIRST_DAY || day > LAST_DAY) {
      return Optional.empty();
    }
    if (type == ColumnKind.DATE) {
      return Optional.of(LocalDate.ofEpochDay(day).toString());
    }
    String local = MILLISECONDS.format(Instant.ofEpochMilli(Math.floorDiv(time, 1000)));
    return Optional.of(type == ColumnKind.TIMESTAMP ? local + "Z" : local);
  }
}
