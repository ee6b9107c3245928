package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.SeekableInputStream;

/** Joins files by appending their row groups unread, page indexes and Bloom filters included. */
public final class Stitcher {
  // Below both of these, a reader spends more on each row group's overhead than on its rows.
  private static final long MIN_ROW_GROUP_ROWS = 32_768;
  private static final long MIN_ROW_GROUP_BYTES = 2 * ByteSize.MB;

  /** Reordering would make no larger ones. */
  private static final long FULL_ROW_GROUP_BYTES = 24 * ByteSize.MB;

  private Stitcher() {}

  /**
   * Empty for deleted rows, tiny row groups, large dictionaries, another codec or missing
   * statistics.
   */
  public static Optional<WrittenFile> stitch(
      ParquetFiles files, FileRecipe format, Workspace workspace) throws IOException {
    List<DataFile> entries = files.sources().stream().map(ParquetFiles.Source::entry).toList();
    Optional<String> stats = format.stats().merged(entries, files.rows());
    if (stats.isEmpty() || !isWorthKeeping(files, format)) {
      return Optional.empty();
    }
    return Optional.of(
        TargetFile.write(
            workspace,
            files.sources().get(0).schema(),
            files.sharedKeyValues(),
            stats.get(),
            writer -> {
              for (ParquetFiles.Source source : files.sources()) {
                workspace.throwIfCancelled();
                append(files, source, writer);
              }
            }));
  }

  private static boolean isWorthKeeping(ParquetFiles files, FileRecipe format) {
    long rowGroups = files.rowGroups().count();
    long bytes = files.compressedBytes();
    LongSummaryStatistics dictionaries = files.dictionaryBytes();
    // One row group with all the rows might need no more than the largest.
    long repeatedBytes = dictionaries.getSum() - dictionaries.getMax();
    return files.sources().size() > 1
        && files.liveRows() == files.rows()
        && (repeatedBytes <= bytes * ParquetFiles.MAX_DICTIONARY_SHARE
            || bytes > rowGroups * FULL_ROW_GROUP_BYTES)
        && (files.rows() > rowGroups * MIN_ROW_GROUP_ROWS
            || bytes > rowGroups * MIN_ROW_GROUP_BYTES)
        && files.sources().stream()
                .map(source -> FileSchema.text(source.schema()))
                .distinct()
                .count()
            == 1
        && files
            .rowGroups()
            .flatMap(rowGroup -> rowGroup.getColumns().stream())
            .allMatch(
                chunk ->
                    chunk.getCodec().name().equals(format.codec()) && keepsItsStatistics(chunk));
  }

  /** Parquet's writer would give a chunk that has bounds and no count of NULLs a count of -1. */
  private static boolean keepsItsStatistics(ColumnChunkMetaData chunk) {
    return chunk.getStatistics().isNumNullsSet() || chunk.getStatistics().isEmpty();
  }

  private static void append(
      ParquetFiles files, ParquetFiles.Source source, ParquetFileWriter writer) throws IOException {
    SeekableInputStream in = source.file().newStream();
    try (ParquetFileReader reader = files.reader(source, in)) {
      List<ColumnDescriptor> columns = source.schema().getColumns();
      for (BlockMetaData rowGroup : source.footer().getBlocks()) {
        if (rowGroup.getRowCount() == 0) {
          continue;
        }
        // The indexes lie at the file's end. Reading them first keeps the copy itself sequential.
        List<TargetFile.Contents> chunks = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
          ColumnDescriptor column = columns.get(i);
          ColumnChunkMetaData chunk = rowGroup.getColumns().get(i);
          var bloomFilter = reader.readBloomFilter(chunk);
          var bounds = reader.readColumnIndex(chunk);
          var offsets = reader.readOffsetIndex(chunk);
          chunks.add(out -> out.appendColumnChunk(column, in, chunk, bloomFilter, bounds, offsets));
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
