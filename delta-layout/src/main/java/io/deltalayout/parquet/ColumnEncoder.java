package io.deltalayout.parquet;

import java.io.IOException;
import java.util.Arrays;

/** Writes one decoded column in a new order, a row group at a time, with pages cut where asked. */
final class ColumnEncoder {
  /** What an entry takes here, as a row group's value, levels and dictionary id. */
  static final int BYTES_PER_ENTRY = 14;

  private final DecodedColumn column;
  private final FileSchema.Leaf leaf;
  private final int[] rows;
  private final PageSpill spill;
  private final int[] rowStarts;
  private final boolean repeated;
  private final Entries rowGroup;

  ColumnEncoder(DecodedColumn column, FileSchema.Leaf leaf, int[] rows, PageSpill spill) {
    this.column = column;
    this.leaf = leaf;
    this.rows = rows;
    this.spill = spill;
    this.repeated = column.descriptor.getMaxRepetitionLevel() > 0;
    this.rowStarts = column.rowStarts();
    this.rowGroup = new Entries(column.store);
  }

  /**
   * Encodes one row group.
   *
   * @param cuts the positions in the order where its pages start, and then its end
   */
  EncodedChunk encode(int[] cuts) throws IOException {
    makeRoom(cuts[0], RowOrder.end(cuts));
    gather(cuts[0], RowOrder.end(cuts));
    dropNulls();
    ChunkEncoder chunk = new ChunkEncoder(leaf, spill);
    chunk.add(rowGroup, cuts, true);
    return chunk.finish();
  }

  /** Nearly every read here misses the cache. Loops this plain let the processor overlap them. */
  private void gather(int from, int to) {
    long[] values = rowGroup.values;
    byte[] definitionLevels = rowGroup.definitionLevels;
    if (repeated) {
      int entries = 0;
      for (int position = from; position < to; position++) {
        int first = rowStarts[rows[position]];
        int count = rowStarts[rows[position] + 1] - first;
        System.arraycopy(column.values, first, values, entries, count);
        System.arraycopy(column.definitionLevels, first, definitionLevels, entries, count);
        System.arraycopy(column.repetitionLevels, first, rowGroup.repetitionLevels, entries, count);
        entries += count;
      }
    } else {
      for (int i = 0; i < to - from; i++) {
        values[i] = column.values[rows[from + i]];
      }
      for (int i = 0; i < to - from; i++) {
        definitionLevels[i] = column.definitionLevels[rows[from + i]];
      }
    }
  }

  private void dropNulls() {
    int defined = column.descriptor.getMaxDefinitionLevel();
    long[] values = rowGroup.values;
    int kept = 0;
    for (int entry = 0; entry < rowGroup.count; entry++) {
      values[kept] = values[entry];
      kept += rowGroup.definitionLevels[entry] == defined ? 1 : 0;
    }
    rowGroup.valueCount = kept;
  }

  private void makeRoom(int from, int to) {
    int needed =
        repeated
            ? Arrays.stream(rows, from, to).map(row -> rowStarts[row + 1] - rowStarts[row]).sum()
            : to - from;
    rowGroup.count = needed;
    if (rowGroup.values.length < needed) {
      rowGroup.values = new long[needed];
      rowGroup.definitionLevels = new byte[needed];
      rowGroup.repetitionLevels = new byte[repeated ? needed : 0];
    }
  }
}
