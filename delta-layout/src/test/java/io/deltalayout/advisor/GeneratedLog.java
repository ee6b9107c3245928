package io.deltalayout.advisor;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltalayout.advisor.workload.QueryFile;
import io.deltalayout.log.TableLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;

/** Writes the log of an event table of any size, with no data behind it. */
public final class GeneratedLog {
  /** Files of day 0 arrive on this day, long before {@link #NOW} unless they go on for years. */
  public static final LocalDate FIRST_DAY = LocalDate.of(2020, 1, 1);

  public static final int TODAY = 5_000;
  public static final Instant NOW = start(TODAY);
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final Path folder;
  private final Map<String, String> partitionColumns = new LinkedHashMap<>();
  private final Map<String, String> properties = new HashMap<>();
  private final List<ObjectNode> adds = new ArrayList<>();
  private final List<String> laterCommits = new ArrayList<>();
  private final List<String> features = new ArrayList<>(List.of("deletionVectors"));
  private long rowsPerFile = 2_000_000;
  private long deletedPerFile;
  private boolean hasUserStats = true;

  public GeneratedLog(Path parent) {
    this.folder = parent.resolve("t" + UUID.randomUUID());
  }

  public static Instant start(int day) {
    return FIRST_DAY.plusDays(day).atStartOfDay().toInstant(ZoneOffset.UTC);
  }

  public GeneratedLog partitionedBy(String column, String type) {
    partitionColumns.put(column, type);
    return this;
  }

  public GeneratedLog byDay() {
    return partitionedBy("day", "date");
  }

  public GeneratedLog byIngestionDay() {
    return partitionedBy("layout_date", "date").set("layout.partitioning", "days(_PARTITIONTIME)");
  }

  public GeneratedLog set(String key, String value) {
    properties.put(key, value);
    return this;
  }

  public GeneratedLog liquid() {
    features.addAll(List.of("clustering", "domainMetadata"));
    return this;
  }

  /** For the files that are added after this call. */
  public GeneratedLog rows(long perFile, long deleted) {
    rowsPerFile = perFile;
    deletedPerFile = deleted;
    return this;
  }

  public GeneratedLog withoutUserStats() {
    hasUserStats = false;
    return this;
  }

  /** Adds files that follow each other in time, and go to their day's partition if there is one. */
  public GeneratedLog days(int first, int count, int filesPerDay, long fileBytes) {
    Duration each = Duration.ofDays(1).dividedBy(filesPerDay);
    for (int day = first; day < first + count; day++) {
      for (int i = 0; i < filesPerDay; i++) {
        Instant from = start(day).plus(each.multipliedBy(i));
        file(FIRST_DAY.plusDays(day).toString(), fileBytes, from, from.plus(each).minusMillis(1));
      }
    }
    return this;
  }

  /** Adds one file for each of {@code count} partition values, all on day 0. */
  public GeneratedLog partitions(int count, IntFunction<String> value, long bytes) {
    IntStream.range(0, count).forEach(i -> file(value.apply(i), bytes, start(0), start(1)));
    return this;
  }

  /** Adds files that each hold rows of all these days. */
  public GeneratedLog scrambled(int first, int days, int files, long bytes) {
    IntStream.range(0, files).forEach(i -> file("", bytes, start(first), start(first + days)));
    return this;
  }

  public GeneratedLog file(String partition, long bytes, Instant from, Instant to) {
    ObjectNode stats = JSON.objectNode().put("numRecords", rowsPerFile);
    ObjectNode min = stats.putObject("minValues").put("ts", from.toString());
    ObjectNode max = stats.putObject("maxValues").put("ts", to.toString());
    if (hasUserStats) {
      min.put("user_id", 0).put("country", "AD");
      max.put("user_id", 999_999).put("country", "ZW");
    }
    ObjectNode add =
        JSON.objectNode()
            .put("path", "part-" + adds.size() + ".parquet")
            .put("size", bytes)
            .put("modificationTime", to.toEpochMilli())
            .put("dataChange", true)
            .put("stats", stats.toString());
    ObjectNode values = add.putObject("partitionValues");
    partitionColumns.keySet().forEach(column -> values.put(column, partition));
    if (deletedPerFile > 0) {
      add.putObject("deletionVector")
          .put("storageType", "u")
          .put("pathOrInlineDv", "vector" + adds.size())
          .put("sizeInBytes", 40)
          .put("cardinality", deletedPerFile);
    }
    adds.add(add);
    return this;
  }

  /** Adds a commit that changes no file. */
  public GeneratedLog then(String operation, String parameter, String value) {
    ObjectNode info = JSON.objectNode().put("operation", operation);
    info.putObject("operationParameters").put(parameter, value);
    laterCommits.add(action("commitInfo", info));
    return this;
  }

  public Path write() {
    ObjectNode protocol = JSON.objectNode().put("minReaderVersion", 3).put("minWriterVersion", 7);
    protocol.putArray("readerFeatures").add("deletionVectors");
    features.forEach(protocol.putArray("writerFeatures")::add);
    List<String> first =
        new ArrayList<>(List.of(action("protocol", protocol), action("metaData", metadata())));
    adds.forEach(add -> first.add(action("add", add)));
    try {
      Files.createDirectories(folder.resolve("_delta_log"));
      Files.write(commit(0), first);
      for (int i = 0; i < laterCommits.size(); i++) {
        Files.writeString(commit(i + 1), laterCommits.get(i));
      }
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path commit(int version) {
    return folder.resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", version));
  }

  private ObjectNode metadata() {
    Map<String, String> columns = new LinkedHashMap<>(Map.of("ts", "timestamp"));
    columns.put("user_id", "long");
    columns.put("country", "string");
    columns.putAll(partitionColumns);
    ObjectNode schema = JSON.objectNode().put("type", "struct");
    ArrayNode fields = schema.putArray("fields");
    columns.forEach(
        (name, type) ->
            fields
                .addObject()
                .put("name", name)
                .put("type", type)
                .put("nullable", true)
                .putObject("metadata"));
    ObjectNode metadata = JSON.objectNode().put("id", "id").put("schemaString", schema.toString());
    metadata.putObject("format").put("provider", "parquet").putObject("options");
    partitionColumns.keySet().forEach(metadata.putArray("partitionColumns")::add);
    properties.forEach(metadata.putObject("configuration")::put);
    return metadata;
  }

  private static String action(String kind, ObjectNode body) {
    return JSON.objectNode().set(kind, body).toString();
  }

  public Advice advice() {
    return advice(Thresholds.DATABRICKS, "");
  }

  /** Fixes call the table {@code t}. */
  public Advice advice(Thresholds thresholds, String queries) {
    Configuration hadoop = new Configuration();
    TableLog log = TableLog.open("t", new org.apache.hadoop.fs.Path(write().toUri()), hadoop);
    return new Advisor(thresholds, Dialect.DELTA_LAYOUT, Clock.fixed(NOW, ZoneOffset.UTC))
        .advise(
            Subject.read(log, "t", hadoop, ZoneOffset.UTC, () -> {}),
            QueryFile.parse(queries, NOW).ofLone(log.info()));
  }
}
