package io.deltalayout.plan.repartition;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.parquet.OldFile;
import io.deltalayout.parquet.PartitionRule;
import io.deltalayout.plan.FileTask;
import io.deltalayout.plan.Footer;
import io.deltalayout.plan.Runs;
import io.deltalayout.stats.Bounds;
import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.Field;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import io.deltalayout.table.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a change of partitioning from the log and from file footers.
 *
 * @param timeSource the column whose time decides a row's new partition; empty if its ingestion
 *     time does, or no time at all
 * @param hasOwnHours whether an ordinary {@code layout_hour} adds to that time
 */
public record RepartitionPlanner(
    TableState before,
    TableState after,
    Optional<TableColumn> timeSource,
    boolean hasOwnHours,
    boolean mayEncrypt) {
  private static final String SPANS = "their rows may belong to several partitions";
  private static final String LACKS = "they do not hold the values of their partition columns";
  private static final String FEATURE = "the table's features want partition columns in every file";
  private static final String ENCRYPTED = "Parquet encryption is set up";
  private static final String DELETED =
      "they hold deleted rows, and deletion vectors are turned off";

  /** Footers do not prove these types constant: they omit NaN, and Spark's usual timestamps. */
  private static final Set<ColumnKind> UNPROVABLE =
      Set.of(
          ColumnKind.FLOAT,
          ColumnKind.DOUBLE,
          ColumnKind.TIMESTAMP,
          ColumnKind.TIMESTAMP_NTZ,
          ColumnKind.BINARY);

  // Each task leaves a file in every partition that it meets. Spark's own tasks read 128 MB.
  private static final long MIN_SPLIT_BYTES = 16 * ByteSize.MB;
  private static final long USUAL_SPLIT_BYTES = 128 * ByteSize.MB;
  private static final int MAX_FILES_IN_A_TASK = 500;

  public static String refusal(TableState table) {
    return "Cannot change the partitioning of %s: ".formatted(table.name());
  }

  /** The partition columns that become data columns, which the files must then hold. */
  public List<TableColumn> demoted() {
    return before.partitioning().columns().stream().filter(after.dataColumns()::contains).toList();
  }

  /**
   * Plans for all the table's files.
   *
   * @param logValues gives a file's partition values as the log spells them
   * @param footers reads those of some files, with the constants of {@link #demoted}
   */
  public RepartitionPlan plan(
      List<DataFile> files,
      Function<DataFile, List<@Nullable String>> logValues,
      Function<List<DataFile>, Map<DataFile, Footer>> footers,
      int cores) {
    Placement placement = new Placement(before, after.partitioning(), timeSource);
    List<TableColumn> demoted = demoted();
    Map<DataFile, List<@Nullable String>> places = new HashMap<>();
    Map<String, List<DataFile>> rewritten = new LinkedHashMap<>();
    List<DataFile> candidates = new ArrayList<>();
    for (DataFile file : files) {
      placement
          .of(file, logValues.apply(file))
          .filter(unused -> !hasOwnHours)
          .ifPresent(values -> places.put(file, values));
      obstacle(file, places.containsKey(file), demoted)
          .map(reason -> rewritten.computeIfAbsent(reason, unused -> new ArrayList<>()))
          .orElse(candidates)
          .add(file);
    }
    Map<DataFile, Footer> read = footers.apply(demoted.isEmpty() ? List.of() : candidates);
    Map<String, Schema> schemas = new HashMap<>();
    List<RepartitionPlan.Reused> reused = new ArrayList<>();
    for (DataFile file : candidates) {
      Footer footer = read.get(file);
      if (footer == null
          || demoted.stream().allMatch(column -> holds(file, footer, schemas, column))) {
        String stats = footer == null ? file.stats() : withConstants(file, footer.rows(), demoted);
        reused.add(
            new RepartitionPlan.Reused(file, Objects.requireNonNull(places.get(file)), stats));
      } else {
        rewritten.computeIfAbsent(LACKS, unused -> new ArrayList<>()).add(file);
      }
    }
    List<DataFile> others = rewritten.values().stream().flatMap(List::stream).toList();
    return new RepartitionPlan(reused, rewritten, tasks(files, others, places, placement, cores));
  }

  private Optional<String> obstacle(DataFile file, boolean isPlaced, List<TableColumn> demoted) {
    if (mayEncrypt
        || after.features().stream()
            .anyMatch(name -> name.matches("iceberg.*|materializePartitionColumns"))) {
      return Optional.of(mayEncrypt ? ENCRYPTED : FEATURE);
    } else if (file.deletedRows() > 0 && !after.isOn("delta.enableDeletionVectors")) {
      return Optional.of(DELETED);
    }
    boolean isInDoubt = demoted.stream().map(TableColumn::type).anyMatch(UNPROVABLE::contains);
    return Optional.ofNullable(!isPlaced ? SPANS : isInDoubt ? LACKS : null);
  }

  private @Nullable String valueOf(DataFile file, TableColumn partitionColumn) {
    return file.partition().values().get(before.partitioning().columns().indexOf(partitionColumn));
  }

  /**
   * Delta 4.4 writes partition values into files; most writers do not, and a copied or converted
   * file may hold others.
   */
  private boolean holds(
      DataFile file, Footer footer, Map<String, Schema> schemas, TableColumn column) {
    Field field = after.schema().fieldOf(column);
    Footer.Constant held = footer.constants().get(field.physicalName());
    if (held == null || (after.mapsColumnsById() && !Objects.equals(held.id(), field.id()))) {
      return false;
    }
    Schema stored = schemas.computeIfAbsent(footer.schemaJson(), json -> Schema.parse(json, false));
    boolean hasItsType =
        stored.fields().stream()
            .anyMatch(
                it -> it.name().equals(field.physicalName()) && it.type().equals(field.type()));
    return hasItsType
        && PartitionScheme.isSameValue(held.value(), valueOf(file, column), column.type());
  }

  /** So that filters on the former partition columns still skip files. */
  private String withConstants(DataFile file, long rows, List<TableColumn> columns) {
    Map<TableColumn, LoggedStats> constants = new HashMap<>();
    for (TableColumn column : columns) {
      String text = valueOf(file, column);
      Optional<Value> value =
          Optional.ofNullable(text).flatMap(given -> Value.parse(given, column.type()));
      constants.put(
          column, new LoggedStats(value, value, OptionalLong.of(text == null ? rows : 0)));
    }
    return StatsFormat.extended(file, rows, constants);
  }

  public long targetBytes(List<DataFile> all) {
    return FileSizes.targetBytes(before, DataFile.bytes(all), Optional.empty());
  }

  /** A time that the rows follow, if there is one. */
  public Optional<TableColumn> orderOf(List<DataFile> all) {
    Stream<TableColumn> times =
        before.partitioning().columns().stream().filter(it -> it.type().isTime());
    return TimeColumn.of(before, all).or(() -> timeSource).or(times::findFirst);
  }

  /** Neighbours in time share a task, so that each meets few partitions and leaves narrow files. */
  private List<FileTask> tasks(
      List<DataFile> all,
      List<DataFile> files,
      Map<DataFile, List<@Nullable String>> places,
      Placement placement,
      int cores) {
    if (files.isEmpty()) {
      return List.of();
    }
    long target = targetBytes(all);
    long splitBytes =
        Math.min(
            Math.max(target, USUAL_SPLIT_BYTES),
            Math.max(MIN_SPLIT_BYTES, DataFile.bytes(files) / (2L * cores)));
    Function<DataFile, OldFile> filled =
        file ->
            OldFile.of(file, before.partitioning(), OldFile.Rule.INSTEAD)
                .with(
                    TimePartitioning.PARTITION_TIME,
                    new OldFile.Fill(placement.ingestedAt(file).toString(), OldFile.Rule.INSTEAD));
    Map<List<@Nullable String>, List<DataFile>> placed = new LinkedHashMap<>();
    Map<List<@Nullable String>, List<DataFile>> unplaced = new LinkedHashMap<>();
    List<TableColumn> staying =
        before.partitioning().columns().stream()
            .filter(after.partitioning().ordinaryColumns()::contains)
            .toList();
    for (DataFile file : inTimeOrder(files, orderOf(all))) {
      List<@Nullable String> place = places.get(file);
      (place == null ? unplaced : placed)
          .computeIfAbsent(
              place == null
                  ? staying.stream().map(column -> valueOf(file, column)).toList()
                  : place,
              unused -> new ArrayList<>())
          .add(file);
    }
    List<FileTask> tasks = new ArrayList<>();
    for (var partition : placed.entrySet()) {
      for (List<DataFile> run : runs(partition.getValue(), target)) {
        var gather =
            new FileTask.Gather(CurveSpec.ofMerge(DataFile.bytes(run)), partition.getKey(), true);
        tasks.add(new FileTask(run.stream().map(filled).toList(), gather));
      }
    }
    FileTask.Work scatter = new FileTask.Scatter(rule(), target);
    unplaced.values().stream()
        .flatMap(its -> runs(its, splitBytes).stream())
        .forEach(run -> tasks.add(new FileTask(run.stream().map(filled).toList(), scatter)));
    return tasks;
  }

  public PartitionRule rule() {
    PartitionScheme target = after.partitioning();
    List<Field> keys = new ArrayList<>();
    Field arrival = Field.of(TimePartitioning.PARTITION_TIME, "timestamp");
    target
        .time()
        .ifPresent(by -> keys.add(timeSource.map(before.schema()::fieldOf).orElse(arrival)));
    target.ordinaryColumns().forEach(column -> keys.add(before.schema().fieldOf(column)));
    PartitionUnit unit = target.time().map(TimePartitioning::unit).orElse(null);
    return new PartitionRule(keys, unit, target.isByIngestion(), refusal(before));
  }

  private List<DataFile> inTimeOrder(List<DataFile> files, Optional<TableColumn> time) {
    Function<DataFile, List<Bounds>> reader = Bounds.reader(before, time.stream().toList());
    Map<DataFile, Value> ends = new HashMap<>();
    for (DataFile file : files) {
      Optional<Value> end = reader.apply(file).stream().findFirst().flatMap(Bounds::high);
      ends.put(file, end.orElse(new Value.Whole(Long.MAX_VALUE)));
    }
    Comparator<DataFile> byEnd =
        Comparator.comparing(file -> Objects.requireNonNull(ends.get(file)));
    return files.stream().sorted(byEnd.thenComparing(FileTags.INGESTION_ORDER)).toList();
  }

  private static List<List<DataFile>> runs(List<DataFile> files, long mostBytes) {
    return Runs.of(files, DataFile::bytes, mostBytes, MAX_FILES_IN_A_TASK);
  }
}
