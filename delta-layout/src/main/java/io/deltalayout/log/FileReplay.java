package io.deltalayout.log;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.replay.ActionsIterator;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.FileStatus;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.PartitionScheme;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Finds the live files among Kernel's actions, newest first. Kernel's own scan would do, but it
 * drops statistics that a checkpoint holds only as structs, as Databricks writes them.
 */
final class FileReplay {
  private static final String STRUCT_STATS = "stats_parsed";
  private static final MapType TEXTS = new MapType(StringType.STRING, StringType.STRING, true);
  private static final StructType IDENTITY =
      new StructType()
          .add("path", StringType.STRING)
          .add("deletionVector", DeletionVectorDescriptor.READ_SCHEMA);
  private static final StructType FILE =
      IDENTITY
          .add("size", LongType.LONG)
          .add("modificationTime", LongType.LONG)
          .add("partitionValues", TEXTS)
          .add("tags", TEXTS);
  private static final StructType ADD = FILE.add("stats", StringType.STRING);

  private final Engine engine;
  private final SnapshotImpl snapshot;
  private final PartitionScheme partitioning;
  private final ZoneId zone;
  private final Path defaultRoot;
  private final Consumer<DataFile> consumer;

  /** The files that a commit has added or removed, which older actions no longer speak for. */
  private final Set<String> settled = new HashSet<>();

  private int checkpointBatchesDone;

  FileReplay(TableLog log, ZoneId zone, Consumer<DataFile> consumer) {
    this.engine = log.engine;
    this.snapshot = log.snapshot;
    this.partitioning = log.info().partitioning();
    this.zone = zone;
    this.defaultRoot = new Path(FileSystem.getDefaultUri(log.hadoop).resolve("/"));
    this.consumer = consumer;
  }

  void run() throws IOException {
    List<FileStatus> commits = new ArrayList<>(snapshot.getLogSegment().getDeltas());
    Collections.reverse(commits);
    for (FileStatus commit : commits) {
      replayCommit(commit);
    }
    // Kernel's decoding of the statistics as text would take a third of the whole run. It gives
    // their bytes instead, but only from Parquet.
    boolean inParquet =
        snapshot.getLogSegment().getCheckpoints().stream()
            .allMatch(part -> part.getPath().endsWith(".parquet"));
    StructType add = inParquet ? FILE.add("stats", BinaryType.BINARY) : ADD;
    // Struct statistics cost three Parquet columns for each of the table's, so they are read only
    // from the first batch that lacks the JSON ones.
    if (!replayCheckpoint(add)) {
      replayCheckpoint(add.add(STRUCT_STATS, StructStats.schema(snapshot)));
    }
  }

  private void replayCommit(FileStatus commit) throws IOException {
    List<String> removed = new ArrayList<>();
    StructType schema = new StructType().add("add", ADD).add("remove", IDENTITY);
    try (ActionsIterator actions = read(List.of(commit), schema)) {
      while (actions.hasNext()) {
        ColumnarBatch batch = actions.next().getColumnarBatch();
        Actions adds = new Actions(batch.getColumnVector(0));
        Actions removes = new Actions(batch.getColumnVector(1));
        for (int row = 0; row < batch.getSize(); row++) {
          if (adds.has(row) && settled.add(adds.identity(row))) {
            consumer.accept(dataFile(adds, row));
          } else if (removes.has(row)) {
            removed.add(removes.identity(row));
          }
        }
      }
    }
    settled.addAll(removed);
  }

  /** Returns false if it stopped at a batch whose statistics {@code add} does not reach. */
  private boolean replayCheckpoint(StructType add) throws IOException {
    List<FileStatus> parts = snapshot.getLogSegment().getCheckpoints();
    try (ReadAhead batches = new ReadAhead(read(parts, new StructType().add("add", add)))) {
      for (int index = 0; batches.hasNext(); index++) {
        ColumnarBatch batch = batches.next();
        if (index < checkpointBatchesDone) {
          continue;
        }
        Actions adds = new Actions(batch.getColumnVector(0));
        if (add.indexOf(STRUCT_STATS) < 0 && adds.lackJsonStats()) {
          return false;
        }
        for (int row = 0; row < batch.getSize(); row++) {
          if (adds.has(row) && (settled.isEmpty() || !settled.contains(adds.identity(row)))) {
            consumer.accept(dataFile(adds, row));
          }
        }
        checkpointBatchesDone++;
      }
    }
    return true;
  }

  private ActionsIterator read(List<FileStatus> files, StructType schema) {
    return new ActionsIterator(engine, files, schema, Optional.empty());
  }

  private DataFile dataFile(Actions adds, int row) {
    return new DataFile(
        adds.field("path").getString(row),
        adds.field("size").getLong(row),
        adds.field("modificationTime").getLong(row),
        partitioning.isPartitioned()
            ? partitioning.partitionOf(adds.texts("partitionValues", row), zone)
            : PartitionKey.NONE,
        adds.stats(row),
        adds.deletionVector(row).map(DeletionVectorDescriptor::getCardinality).orElse(0L),
        adds.texts("tags", row));
  }

  /** The add or the remove column of a batch. */
  private final class Actions {
    private final ColumnVector actions;
    private final Map<String, ColumnVector> fields = new HashMap<>();

    Actions(ColumnVector actions) {
      this.actions = actions;
      List<String> names = ((StructType) actions.getDataType()).fieldNames();
      for (int i = 0; i < names.size(); i++) {
        fields.put(names.get(i), actions.getChild(i));
      }
    }

    boolean has(int row) {
      return !actions.isNullAt(row);
    }

    ColumnVector field(String name) {
      return Objects.requireNonNull(fields.get(name));
    }

    String identity(int row) {
      String path = canonical(field("path").getString(row));
      return deletionVector(row).map(vector -> path + " " + vector.getUniqueId()).orElse(path);
    }

    /** Delta takes {@code /x}, {@code file:/x} and {@code file:///x} for one file. */
    private String canonical(String path) {
      return path.startsWith("/") || path.contains(":/")
          ? new Path(defaultRoot, new Path(URI.create(path))).toString()
          : path;
    }

    Optional<DeletionVectorDescriptor> deletionVector(int row) {
      return Optional.ofNullable(
          DeletionVectorDescriptor.fromColumnVector(field("deletionVector"), row));
    }

    boolean lackJsonStats() {
      ColumnVector stats = field("stats");
      return IntStream.range(0, actions.getSize()).anyMatch(row -> has(row) && stats.isNullAt(row));
    }

    @Nullable String stats(int row) {
      ColumnVector json = field("stats");
      if (!json.isNullAt(row)) {
        return json.getDataType() instanceof BinaryType
            ? new String(json.getBinary(row), StandardCharsets.UTF_8)
            : json.getString(row);
      }
      ColumnVector struct = fields.get(STRUCT_STATS);
      return struct == null || struct.isNullAt(row) ? null : StructStats.toJson(struct, row);
    }

    /** Leaves out null values, which read the same as absent ones. */
    Map<String, String> texts(String name, int row) {
      if (field(name).isNullAt(row)) {
        return Map.of();
      }
      MapValue map = field(name).getMap(row);
      ColumnVector keys = map.getKeys();
      ColumnVector values = map.getValues();
      Map<String, String> texts = new HashMap<>();
      for (int i = 0; i < map.getSize(); i++) {
        if (!values.isNullAt(i)) {
          texts.put(keys.getString(i), values.getString(i));
        }
      }
      return texts;
    }
  }
}
