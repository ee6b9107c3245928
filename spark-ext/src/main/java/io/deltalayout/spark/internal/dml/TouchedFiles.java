package io.deltalayout.spark.internal.dml;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.cluster.Successors;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.files.TahoeBatchFileIndex;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The files that a statement rewrites, numbered in ingestion order. Those that get one successor
 * count as one.
 */
final class TouchedFiles {
  /** The time column is detected from about this many of the table's files. */
  private static final int SAMPLE_FILES = 1000;

  /** Keeps a task's own cost to a few percent of its work. */
  private static final long BYTES_PER_TASK = 32 * ByteSize.MB;

  private static final int TASKS_PER_CORE = 4;

  private final Snapshot snapshot;
  private final TableState table;
  private final ZoneId zone;
  private final TahoeBatchFileIndex index;
  private final List<List<DataFile>> files;
  private final Schema newSchema;
  private final Map<String, AddFile> actions = new HashMap<>();
  private Optional<TimeRanges> times = Optional.empty();
  private boolean hasReadTimes;

  TouchedFiles(SparkSession spark, LayoutTransaction txn, TahoeBatchFileIndex index) {
    this.snapshot = txn.snapshot();
    this.newSchema = txn.table().schema();
    this.table = Snapshots.describe("the table", snapshot);
    this.zone = Snapshots.sessionZone(spark);
    this.index = index;
    index.addFiles().foreach(file -> actions.put(file.path(), file));
    this.files =
        Successors.of(
            Scala.stream(index.addFiles()).map(this::describe).toList(),
            table.dataColumns().size());
  }

  private DataFile describe(AddFile file) {
    return Snapshots.dataFile(file, table.partitioning(), zone);
  }

  int count() {
    return files.size();
  }

  private Stream<DataFile> all() {
    return files.stream().flatMap(List::stream);
  }

  long bytes() {
    return all().mapToLong(DataFile::bytes).sum();
  }

  boolean areClustered() {
    return all().anyMatch(Successors::isClustered);
  }

  /** Of each file, as the log spells them. */
  List<List<@Nullable String>> partitions() {
    return files.stream()
        .map(file -> Objects.requireNonNull(actions.get(file.get(0).path())).partitionValues())
        .map(values -> table.partitioning().inOrder(Scala.javaMap(values)))
        .toList();
  }

  /** How many tasks should share the files. */
  int tasks(int cores) {
    return (int)
        Math.min(count(), Math.max(bytes() / BYTES_PER_TASK, (long) TASKS_PER_CORE * cores));
  }

  /** Runs several files' partitions in one task, one after the other. */
  <T> RDD<T> inFewerTasks(RDD<T> byFile) {

    int tasks = tasks(byFile.sparkContext().defaultParallelism());
    return tasks < byFile.getNumPartitions()
        ? byFile.coalesce(tasks, false, Option.empty(), null)
        : byFile;
  }

  /** Over rows that have file {@code i} in partition {@code i}. Never NULL. */
  Column isInOwnPartition() {
    Column inside = functions.lit(true);
    StructField[] fields = snapshot.metadata().partitionSchema().fields();
    List<List<@Nullable String>> partitions = partitions();
    for (int i = 0; i < fields.length; i++) {
      int column = i;
      Object[] texts =
          partitions.stream().map(its -> UTF8String.fromString(its.get(column))).toArray();
      Literal all =
          new Literal(new GenericArrayData(texts), DataTypes.createArrayType(DataTypes.StringType));
      Column own =
          Plans.column(all)
              .cast(DataTypes.createArrayType(fields[i].dataType()))
              .apply(functions.spark_partition_id());
      inside = inside.and(Plans.named(fields[i].name()).eqNullSafe(own));
    }
    return inside;
  }

  /** The action for what was written in place of file {@code file}, with its tags. */
  AddFile successor(int file, WrittenFile written) {
    return Committer.action(
        written.withTags(FileTags.inherited(files.get(file))), table.partitioning(), true);
  }

  List<String> locations(int file) {
    return files.get(file).stream()
        .map(part -> index.absolutePath(part.path()).toString())
        .toList();
  }

  /** The top-level columns that could be, or hold, the time column. This reads no statistics. */
  List<String> timeCandidates() {
    return TimeColumn.declared(table)
        .map(Stream::of)
        .orElseGet(() -> table.dataColumns().stream().filter(column -> column.type().isTime()))
        .map(column -> column.path().get(0))
        .toList();
  }

  /** Empty if the table has no time column. The first call runs a Spark job. */
  Optional<TimeRanges> times() {
    if (!hasReadTimes && !timeCandidates().isEmpty()) {
      times = readTimes();
      hasReadTimes = true;
    }
    return times;
  }

  /** Delta strips the statistics from the files that it hands to a statement. */
  private Optional<TimeRanges> readTimes() {
    long stride = snapshot.numOfFiles() / SAMPLE_FILES + 1;
    Dataset<AddFile> wanted = snapshot.allFiles();
    if (stride > 1) {
      var path = functions.col("path");
      wanted =
          wanted.filter(
              path.isInCollection(all().map(DataFile::path).toList())
                  .or(functions.hash(path).mod(stride).equalTo(0)));
    }
    Map<String, DataFile> known = new HashMap<>();
    wanted.collectAsList().forEach(file -> known.put(file.path(), describe(file)));
    List<List<DataFile>> withStats =
        files.stream()
            .map(parts -> parts.stream().map(f -> known.getOrDefault(f.path(), f)).toList())
            .toList();
    Optional<TableColumn> time = TimeColumn.of(table, List.copyOf(known.values()));
    // The statistics of a column that a MERGE widens are in another unit than its new values.
    return time.filter(newSchema.columns()::contains)
        .map(column -> new TimeRanges(table, column, withStats));
  }

  /**
   * Gives the file that task {@code i} wrote the tags of file {@code i}, so that OPTIMIZE knows its
   * place in ingestion order and does not cluster it again.
   */
  List<FileAction> handTagsTo(List<FileAction> written, Map<String, Integer> taskByPath) {
    for (int i = 0; i < written.size(); i++) {
      if (written.get(i) instanceof AddFile file) {
        List<DataFile> source = files.get(Objects.requireNonNull(taskByPath.get(file.path())));
        if (source.get(0).partition().equals(describe(file).partition())) {
          Map<String, String> tags = FileTags.inherited(source);
          tags.putAll(Scala.javaMap(file.tagsOrEmpty()));
          written.set(i, file.copyWithTags(Scala.map(tags)));
        }
      }
    }
    return written;
  }
}
