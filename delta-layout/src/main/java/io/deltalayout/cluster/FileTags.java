package io.deltalayout.cluster;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The tags that record when a file's rows were ingested and how they were clustered. */
public final class FileTags {
  // Databricks writes these three too, as epoch microseconds.
  private static final String INSERTION_TIME = "INSERTION_TIME";
  private static final String MIN_INSERTION_TIME = "MIN_INSERTION_TIME";
  private static final String MAX_INSERTION_TIME = "MAX_INSERTION_TIME";

  private static final String GENERATION = "layout.generation";
  private static final String ZORDER_BY = "layout.zorderBy";
  private static final String TIME_COLUMN = "layout.timeColumn";

  /** Databricks tags the files of its own Z-order with this. */
  private static final String CUBE_ZORDER_BY = "ZCUBE_ZORDER_BY";

  private static final String ANOTHER_WRITERS = "?";

  /** Within one write, Spark numbers its files in the order of the rows. */
  public static final Comparator<DataFile> INGESTION_ORDER =
      Comparator.comparingLong(FileTags::firstIngestedMicros)
          .thenComparingLong(FileTags::insertedMicros)
          .thenComparing(DataFile::path);

  private FileTags() {}

  public static long firstIngestedMicros(DataFile file) {
    return micros(file, MIN_INSERTION_TIME).orElseGet(() -> insertedMicros(file));
  }

  public static long lastIngestedMicros(DataFile file) {
    return micros(file, MAX_INSERTION_TIME).orElseGet(() -> insertedMicros(file));
  }

  private static long insertedMicros(DataFile file) {
    return micros(file, INSERTION_TIME).orElse(file.modifiedAtMillis() * 1000);
  }

  private static OptionalLong micros(DataFile file, String tag) {
    String text = file.tags().get(tag);
    try {
      return text == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
    } catch (NumberFormatException anotherWritersFormat) {
      return OptionalLong.empty();
    }
  }

  /**
   * The tags of a file that holds rows of {@code sources} in their old order. It keeps their place
   * in ingestion order, and their clustering if they share one.
   */
  public static Map<String, String> inherited(List<DataFile> sources) {
    Map<String, String> tags = ingestion(sources);
    for (String tag : List.of(GENERATION, ZORDER_BY, TIME_COLUMN, CUBE_ZORDER_BY)) {
      String value = sources.get(0).tags().get(tag);
      if (value != null && sources.stream().allMatch(file -> value.equals(file.tags().get(tag)))) {
        tags.put(tag, value);
      }
    }
    return tags;
  }

  public static Map<String, String> arrivingAt(long micros) {
    return Map.of(INSERTION_TIME, Long.toString(micros));
  }

  /**
   * For rows that keep their place in ingestion order, but are clustered with none of their new
   * neighbours.
   */
  public static Map<String, String> unclustered(List<DataFile> sources) {
    Map<String, String> tags = inherited(sources);
    tags.keySet().removeIf(LayoutProperty::isLayoutKey);
    return tags;
  }

  /** The tags of the files that one group's rows were clustered into. */
  static Map<String, String> clustered(List<DataFile> sources, Goal goal) {
    Map<String, String> tags = ingestion(sources);
    tags.put(GENERATION, UUID.randomUUID().toString());
    goal.time().ifPresent(time -> tags.put(TIME_COLUMN, names(List.of(time))));
    if (goal.isZOrder()) {
      tags.put(ZORDER_BY, names(goal.zorderBy()));
    }
    return tags;
  }

  private static Map<String, String> ingestion(List<DataFile> sources) {
    Map<String, String> tags = new HashMap<>();
    long inserted = sources.stream().mapToLong(FileTags::insertedMicros).min().orElseThrow();
    long first = sources.stream().mapToLong(FileTags::firstIngestedMicros).min().orElseThrow();
    long last = sources.stream().mapToLong(FileTags::lastIngestedMicros).max().orElseThrow();
    tags.put(INSERTION_TIME, Long.toString(inserted));
    tags.put(MIN_INSERTION_TIME, Long.toString(first));
    tags.put(MAX_INSERTION_TIME, Long.toString(last));
    return tags;
  }

  /** Files that were clustered together share a generation. */
  public static Optional<String> generation(DataFile file) {
    return Optional.ofNullable(file.tags().get(GENERATION));
  }

  public static boolean isZOrdered(DataFile file) {
    return file.tags().containsKey(ZORDER_BY)
        || !file.tags().getOrDefault(CUBE_ZORDER_BY, "[]").equals("[]");
  }

  /** The same file, known to be in a Z-order whose columns are not known. */
  public static DataFile asZOrdered(DataFile file) {
    Map<String, String> tags = new HashMap<>(file.tags());
    tags.put(ZORDER_BY, ANOTHER_WRITERS);
    return file.with(file.bytes(), file.deletedRows(), tags);
  }

  /** Whether a rewrite of ours or Databricks' has given the file its ingestion time. */
  public static boolean hasIngestionSpan(DataFile file) {
    return file.tags().containsKey(MIN_INSERTION_TIME);
  }

  /** Holds for files that are Z-ordered by exactly these columns, named in any order. */
  public static Predicate<DataFile> zorderedBy(List<TableColumn> columns) {
    String names = names(columns);
    return file -> names.equals(file.tags().get(ZORDER_BY));
  }

  /** Holds for files that were cut into slices of this column's time. */
  static Predicate<DataFile> slicedBy(TableColumn time) {
    String name = names(List.of(time));
    return file -> name.equals(file.tags().get(TIME_COLUMN));
  }

  /** The columns of the table that any of these files is Z-ordered by. */
  public static List<TableColumn> zorderColumns(TableState table, List<DataFile> files) {
    List<String> lists =
        files.stream()
            .filter(FileTags::isZOrdered)
            .map(file -> "," + file.tags().get(ZORDER_BY) + ",")
            .distinct()
            .toList();
    return table.dataColumns().stream()
        .filter(c -> lists.stream().anyMatch(list -> list.contains("," + names(List.of(c)) + ",")))
        .toList();
  }

  /** Physical names, so that renaming a column disturbs nothing. */
  private static String names(List<TableColumn> columns) {
    return columns.stream()
        .map(column -> SqlText.path(column.physicalPath()))
        .sorted()
        .collect(Collectors.joining(","));
  }
}
