package io.deltalayout.parquet;

import java.util.Optional;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.PrimitiveType;

/**
 * The sizes of the arrays that hold a column, from the footers.
 *
 * @param dictionaryBytes at most this much of the heap is dictionaries
 */
record ColumnSize(long entries, long heapBytes, long dictionaryBytes, long largestChunkBytes) {
  /** Prefix encoding says nothing of its decoded size, so this is a guess. */
  private static final int PREFIX_ENCODING_GROWTH = 4;

  /** Of the widest decimal. */
  private static final int MAX_VALUE_BYTES = 16;

  private static final double UNEVENNESS = 1.25;

  // A page is decoded whole before its unwanted rows are dropped.
  static final int PAGE_ENTRIES = 1 << 15;
  private static final long PAGE_BYTES = 2L * ParquetProperties.DEFAULT_PAGE_SIZE;

  static ColumnSize of(ParquetFiles files, FileSchema.Leaf leaf) {
    long entries = 0;
    long heapBytes = 0;
    long dictionaries = 0;
    long largest = 0;
    PrimitiveType type = leaf.descriptor().getPrimitiveType();
    for (ParquetFiles.Source source : files.sources()) {
      Optional<String> fill = source.fill(leaf).map(OldFile.Fill::value);
      heapBytes += fill.map(text -> MAX_VALUE_BYTES + 3L * text.length()).orElse(0L);
      StoredSchema.Origin origin = source.origin(leaf).orElse(null);
      if (origin == null) {
        entries += source.rows();
        continue;
      }
      for (BlockMetaData rowGroup : source.footer().getBlocks()) {
        ColumnChunkMetaData chunk = rowGroup.getColumns().get(origin.index());
        long bytes = chunk.getTotalUncompressedSize();
        boolean prefixed = chunk.getEncodings().contains(Encoding.DELTA_BYTE_ARRAY);
        entries += chunk.getValueCount();
        largest = Math.max(largest, bytes);
        if (origin.conversion().isPresent()) {
          heapBytes += chunk.getValueCount() * type.getTypeLength();
        } else if (origin.hasValues()) {
          heapBytes += bytes * (prefixed ? PREFIX_ENCODING_GROWTH : 1);
        }
        dictionaries +=
            chunk.hasDictionaryPage()
                ? Math.min(bytes, ParquetProperties.DEFAULT_DICTIONARY_PAGE_SIZE)
                : 0;
      }
    }
    return new ColumnSize(
        entries, ValueStore.holdsBytes(type) ? heapBytes : 0, dictionaries, largest);
  }

  /** Room for the rows of one of so many passes. */
  ColumnSize inOneOf(int passes) {
    double share = UNEVENNESS / passes;
    return new ColumnSize(
        Math.min(entries, (long) ((double) entries * share) + PAGE_ENTRIES),
        Math.min(heapBytes, (long) ((double) heapBytes * share) + dictionaryBytes + PAGE_BYTES),
        dictionaryBytes,
        largestChunkBytes);
  }

  /** With the chunk that is being read. */
  long decodedBytes() {
    return entries * (Long.BYTES + 2) + heapBytes + largestChunkBytes;
  }
}
