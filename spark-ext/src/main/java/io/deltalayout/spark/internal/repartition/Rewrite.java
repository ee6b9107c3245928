package io.deltalayout.spark.internal.repartition;

import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.spark.internal.write.FileRows;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TimePartitioning;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.delta.RowTracking;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Writes rows again in their new partitions, in time order and in files of the target size. */
record Rewrite(Change change) {
  /** Spark's writer makes NULL of these. */
  private static final Object[] NO_PARTITION_VALUES = {"", "__HIVE_DEFAULT_PARTITION__"};

  private static final String REFUSAL_MARK = "[layout] ";

  /**
   * @param all the table's files, from which its time column shows
   */
  List<AddFile> write(List<LiveFile> files, List<DataFile> all) {
    if (files.isEmpty()) {
      return List.of();
    }
    refuseShiftedTimes();
    List<DataFile> sources = files.stream().map(LiveFile::file).toList();
    Dataset<Row> read = read(files);
    Column arrival = read.metadataColumn("_metadata").getField("file_modification_time");
    Dataset<Row> rows = inNewColumns(read, arrival, order(arrival, all), fileCount(sources, all));
    Map<String, String> tags = Change.ingestionTags(sources);
    List<AddFile> written =
        writeFiles(rows).stream()
            .map(AddFile.class::cast)
            .map(
                file ->
                    Change.action(
                        file,
                        file.path(),
                        Scala.javaMap(file.partitionValues()),
                        file.modificationTime(),
                        file.stats(),
                        tags))
            .toList();
    written.forEach(this::refuseRepeatedHour);
    return written;
  }

  /** Each file is listed with its ingestion time, which its rows then see as its time of change. */
  private Dataset<Row> read(List<LiveFile> files) {
    List<AddFile> listed =
        files.stream()
            .map(
                file ->
                    Change.action(
                        file.action(),
                        file.action().path(),
                        Scala.javaMap(file.action().partitionValues()),
                        FileTags.firstIngestedMicros(file.file()) / 1000,
                        file.action().stats(),
                        Map.of()))
            .toList();
    Snapshot snapshot = change.txn().snapshot();
    return RowTracking.preserveRowTrackingColumns(FileRows.of(snapshot, listed), snapshot);
  }

  private int fileCount(List<DataFile> sources, List<DataFile> all) {
    long target =
        FileSizes.targetBytes(
            change.before(), all.stream().mapToLong(DataFile::bytes).sum(), Optional.empty());
    return Math.toIntExact(
        FileSizes.of(target).filesFor(sources.stream().mapToLong(DataFile::bytes).sum()));
  }

  /** A time that the rows follow, or else the order in which their files arrived. */
  private Column order(Column arrival, List<DataFile> all) {
    return TimeColumn.of(change.before(), all)
        .or(change::timeSource)
        .or(
            () ->
                change.before().partitioning().columns().stream()
                    .filter(column -> column.type().isTime())
                    .findFirst())
        .map(column -> functions.col(column.sqlName()))
        .orElse(arrival);
  }

  private Dataset<Row> inNewColumns(Dataset<Row> read, Column arrival, Column order, int files) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (String name : read.columns()) {
      boolean dropped =
          has(change.txn().snapshot().schema(), name)
              && !has(change.txn().metadata().schema(), name);
      if (!dropped) {
        columns.put(name, named(name));
      }
    }
    PartitionScheme target = change.after().partitioning();
    target.ordinaryColumns().stream()
        .filter(column -> column.type() == ColumnKind.STRING)
        .forEach(column -> columns.put(column.name(), asPartitionValue(column.name())));
    target.time().ifPresent(time -> columns.putAll(storedValues(time, read, arrival)));

    // The hash splits a run of equal times, which one task would otherwise have to write alone.
    Column position = read.metadataColumn("_metadata");
    String helper = "order " + UUID.randomUUID();
    List<Column> selected = new ArrayList<>();
    columns.forEach(
        (name, value) -> selected.add(value.equals(named(name)) ? value : value.as(name)));
    selected.add(
        functions
            .struct(
                order,
                functions.hash(
                    position.getField("file_path"), position.getField("file_block_start")))
            .as(helper));
    Column[] keys =
        Stream.concat(
                target.columns().stream().map(column -> named(column.name())),
                Stream.of(named(helper)))
            .toArray(Column[]::new);
    return read.select(selected.toArray(Column[]::new))
        .repartitionByRange(files, keys)
        .sortWithinPartitions(keys)
        .drop(helper);
  }

  private Map<String, Column> storedValues(
      TimePartitioning transform, Dataset<Row> read, Column arrival) {
    List<Attribute> stored = Scala.list(read.queryExecution().analyzed().output());
    PartitionScheme old = change.before().partitioning();
    Column time;
    if (change.readopts() || (old.isByIngestion() && change.timeSource().isEmpty())) {
      PartitionUnit unit =
          old.time()
              .map(TimePartitioning::unit)
              .orElse(
                  has(read.schema(), TimePartitioning.HOUR_COLUMN)
                      ? PartitionUnit.HOURS
                      : PartitionUnit.DAYS);
      time = Plans.column(PseudoColumns.value(TimePartitioning.PARTITION_TIME, unit, stored));
    } else {
      time = change.timeSource().map(column -> named(column.name())).orElse(arrival);
    }
    if (transform.isByIngestion()) {
      String name = change.timeSource().map(column -> column.name()).orElse("the time");
      time =
          functions.coalesce(
              time,
              refusal(
                  name
                      + " is NULL in some rows, and every row needs an ingestion time. Fill it in first."));
    }
    Expression resolved =
        ((Alias)
                ((Project) read.select(time.as("time")).queryExecution().analyzed())
                    .projectList()
                    .head())
            .child();
    List<Expression> values = StoredColumns.values(change.spark(), transform.unit(), resolved);
    Map<String, Column> columns = new LinkedHashMap<>();
    transform
        .storedColumns()
        .forEach(name -> columns.put(name, Plans.column(values.get(columns.size()))));
    return columns;
  }

  private static Column asPartitionValue(String name) {
    String cause =
        name
            + " holds an empty string, which as a partition value would become NULL. Update those rows first.";
    return functions
        .when(named(name).isin(NO_PARTITION_VALUES), refusal(cause))
        .otherwise(named(name));
  }

  /** Fails the job at the first row that evaluates it. */
  private static Column refusal(String causeAndWayOut) {
    return functions.raise_error(functions.lit(REFUSAL_MARK + causeAndWayOut + REFUSAL_MARK));
  }

  private List<FileAction> writeFiles(Dataset<Row> rows) {
    try {
      return Scala.list(change.txn().writeFiles(rows, Option.empty(), true, Scala.emptySeq()));
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      String cause =
          StringUtils.substringBetween(ExceptionUtils.getRootCauseMessage(e), REFUSAL_MARK);
      if (cause == null) {
        throw e;
      }
      throw Change.refusal(change.before(), cause);
    }
  }

  private void refuseShiftedTimes() {
    ZoneId session = Snapshots.sessionZone(change.spark());
    ZoneId folders = DeltaShim.zoneOfFolders(session);
    if (!folders.getRules().equals(session.getRules())
        && change.after().partitioning().columns().stream()
            .anyMatch(column -> column.type() == ColumnKind.TIMESTAMP)) {
      throw Change.refusal(
          change.before(),
          "this Delta would shift TIMESTAMP partition values from the session's zone, %s, to the JVM's, %s. Make the two agree, on the executors too."
              .formatted(session, folders));
    }
  }

  /** Delta reads a TIMESTAMP partition back from its folder's name, which is in local time. */
  private void refuseRepeatedHour(AddFile file) {
    ZoneId zone = Snapshots.sessionZone(change.spark());
    PartitionScheme target = change.after().partitioning();
    List<@Nullable String> values =
        target.partitionOf(Scala.javaMap(file.partitionValues()), zone).values();
    for (int i = 0; i < values.size(); i++) {
      String value = values.get(i);
      if (value != null
          && target.columns().get(i).type() == ColumnKind.TIMESTAMP
          && zone.getRules()
                  .getValidOffsets(LocalDateTime.ofInstant(Instant.parse(value), zone))
                  .size()
              > 1) {
        throw Change.refusal(
            change.before(),
            "%s has a time in the hour that %s repeats, which Delta would merge with the other. Set spark.sql.session.timeZone to UTC."
                .formatted(target.columns().get(i).name(), zone));
      }
    }
  }

  private static boolean has(StructType schema, String name) {
    return StoredColumns.field(schema, name).isPresent();
  }

  private static Column named(String name) {
    return functions.col(SqlText.identifier(name));
  }
}
