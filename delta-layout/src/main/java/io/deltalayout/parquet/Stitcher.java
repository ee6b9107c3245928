package io.deltalayout.parquet;

import io.deltalayout.stats.StatsFormat;
import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.TableColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Joins files by appending their column chunks unread, page indexes and Bloom filters included.
 * Only the columns that the files lack or hold in different forms are encoded, row ids among them.
 */
public final class Stitcher {
  // Below both of these, a reader spends more on each row group's overhead than on its rows.
  private static final long MIN_ROW_GROUP_ROWS = 32_768;
  private static final long MIN_ROW_GROUP_BYTES = 2 * ByteSize.MB;

  /** Reordering would make no larger ones. */
  private static final long FULL_ROW_GROUP_BYTES = 24 * ByteSize.MB;

  private final ParquetFiles files;
  private final Workspace workspace;

  /** The top-level columns whose chunks are copied, by physical name, as the files declare them. */
  private final Map<String, Type> copied = new HashMap<>();

  private Stitcher(ParquetFiles files, Workspace workspace) {
    this.files = files;
    this.workspace = workspace;
  }

  /**
   * Empty for deleted rows, tiny row groups, large dictionaries, another codec or missing
   * statistics.
   */
  public static Optional<WrittenFile> stitch(
      ParquetFiles files, List<@Nullable String> partition, Workspace workspace)
      throws IOException {
    return isWorthKeeping(files)
        ? new Stitcher(files, workspace).stitch(partition)
        : Optional.empty();
  }

  private Optional<WrittenFile> stitch(List<@Nullable String> partition) throws IOException {
    FileRecipe recipe = files.recipe();
    files.schema().leaves().stream()
        .collect(Collectors.groupingBy(leaf -> leaf.top().physicalName()))
        .forEach(
            (name, leaves) -> sharedType(name, leaves).ifPresent(type -> copied.put(name, type)));
    List<TableColumn> logged = new ArrayList<>(recipe.stats().columns());
    logged.removeIf(column -> !copied.containsKey(column.physicalPath().get(0)));
    List<DataFile> entries = files.sources().stream().map(source -> source.old().entry()).toList();
    Optional<Map<TableColumn, LoggedStats>> stats =
        StatsFormat.merged(logged, entries, files.rows());
    if (stats.isEmpty() || copied.isEmpty()) {
      return Optional.empty();
    }
    List<FileSchema.Leaf> encoded =
        files.schema().leaves().stream()
            .filter(leaf -> !copied.containsKey(leaf.top().physicalName()))
            .toList();
    List<Type> types = new ArrayList<>(files.schema().message().getFields());
    types.replaceAll(field -> copied.getOrDefault(field.getName(), field));
    MessageType schema = new MessageType(files.schema().message().getName(), types);
    try (PageSpill spill = new PageSpill(workspace, recipe.codec())) {
      List<List<EncodedChunk>> chunks = encode(encoded, spill);
      stats.get().putAll(EncodedChunk.summaries(encoded, chunks, recipe.stats()));
      List<Iterator<EncodedChunk>> waiting = chunks.stream().map(List::iterator).toList();
      String json = recipe.stats().json(files.rows(), stats.get());
      TargetFile.Contents contents =
          writer -> {
            for (ParquetFiles.Source source : files.sources()) {
              workspace.throwIfCancelled();
              append(source, waiting, spill, writer);
            }
          };
      return Optional.of(
          TargetFile.write(
              workspace, partition, schema, recipe, json, WriteMethod.STITCH, contents));
    }
  }

  /** Present if every file declares the column alike, and holds just what readers see in it. */
  private Optional<Type> sharedType(String name, List<FileSchema.Leaf> leaves) {
    if (!files.sources().stream()
        .allMatch(file -> leaves.stream().allMatch(it -> isVerbatim(file, it)))) {
      return Optional.empty();
    }
    ParquetFiles.Source first = files.sources().get(0);
    Type type = first.schema().message().getType(name);
    // With no dropped field among them, and in the table's order.
    Stream<String[]> paths =
        leaves.stream().map(leaf -> first.origin(leaf).orElseThrow().column().getPath());
    Stream<StoredSchema> schemas =
        files.sources().stream().map(ParquetFiles.Source::schema).distinct();
    boolean isShared =
        schemas.allMatch(each -> each.message().getType(name).toString().equals(type.toString()))
            && Arrays.deepEquals(new MessageType(name, type).getPaths().toArray(), paths.toArray());
    return isShared ? Optional.of(type) : Optional.empty();
  }

  /** Parquet's writer would give a chunk that has bounds and no count of NULLs a count of -1. */
  private boolean isVerbatim(ParquetFiles.Source source, FileSchema.Leaf leaf) {
    Predicate<Statistics<?>> isCounted =
        source.fill(leaf).isPresent()
            ? stats -> stats.getNumNulls() == 0
            : stats -> stats.isNumNullsSet() || stats.isEmpty();
    return source.origin(leaf).filter(StoredSchema.Origin::isVerbatim).isPresent()
        && source.chunks(leaf).allMatch(it -> it.getCodec().name().equals(files.recipe().codec()))
        && source.chunks(leaf).allMatch(chunk -> isCounted.test(chunk.getStatistics()));
  }

  private List<List<EncodedChunk>> encode(List<FileSchema.Leaf> leaves, PageSpill spill)
      throws IOException {
    List<List<EncodedChunk>> chunks = new ArrayList<>();
    if (!leaves.isEmpty()) {
      Stream<Long> counts = files.rowGroups().map(BlockMetaData::getRowCount);
      List<Integer> rowGroups = counts.filter(rows -> rows > 0).map(Math::toIntExact).toList();
      int pageRows = ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT;
      Shape shape = new Shape(files.rows(), Collections.max(rowGroups), pageRows);
      Passes passes = Passes.reserve(files, List.of(), leaves, shape, workspace);
      RowOrder order = RowOrder.unchanged(rowGroups, shape);
      for (FileSchema.Leaf leaf : leaves) {
        chunks.add(new ReorderedColumn(files, leaf, order, passes, workspace).encode(spill));
      }
    }
    return chunks;
  }

  private static boolean isWorthKeeping(ParquetFiles files) {
    long rowGroups = files.rowGroups().count();
    long bytes = files.compressedBytes();
    LongSummaryStatistics dictionaries = files.dictionaryBytes();
    // One row group with all the rows might need no more than the largest.
    long repeatedBytes = dictionaries.getSum() - dictionaries.getMax();
    return files.rows() > 0
        && files.liveRows() == files.rows()
        && (repeatedBytes <= bytes * ParquetFiles.MAX_DICTIONARY_SHARE
            || bytes > rowGroups * FULL_ROW_GROUP_BYTES)
        && (files.rows() > rowGroups * MIN_ROW_GROUP_ROWS
            || bytes > rowGroups * MIN_ROW_GROUP_BYTES);
  }

  private void append(
      ParquetFiles.Source source,
      List<Iterator<EncodedChunk>> encoded,
      PageSpill spill,
      ParquetFileWriter writer)
      throws IOException {
    SeekableInputStream in = source.file().newStream();
    try (ParquetFileReader reader = files.reader(source, in)) {
      for (BlockMetaData rowGroup : source.footer().getBlocks()) {
        if (rowGroup.getRowCount() == 0) {
          continue;
        }
        // The indexes lie at the file's end. Reading them first keeps the copy itself sequential.
        List<TargetFile.Contents> chunks = new ArrayList<>();
        Iterator<Iterator<EncodedChunk>> waiting = encoded.iterator();
        for (FileSchema.Leaf leaf : files.schema().leaves()) {
          if (!copied.containsKey(leaf.top().physicalName())) {
            EncodedChunk chunk = waiting.next().next();
            chunks.add(out -> chunk.writeTo(out, spill));
            continue;
          }
          StoredSchema.Origin origin = source.origin(leaf).orElseThrow();
          ColumnChunkMetaData chunk = rowGroup.getColumns().get(origin.index());
          var bloomFilter = reader.readBloomFilter(chunk);
          var bounds = reader.readColumnIndex(chunk);
          var offsets = reader.readOffsetIndex(chunk);
          chunks.add(
              out ->
                  out.appendColumnChunk(origin.column(), in, chunk, bloomFilter, bounds, offsets));
        }
        writer.startBlock(rowGroup.getRowCount());
        for (TargetFile.Contents chunk : chunks) {
          chunk.writeTo(writer);
        }
        writer.endBlock();
      }
    }
  }
}
