package io.deltalayout.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Writes one decoded column in a new order, a row group at a time, with pages cut where asked. */
final class ColumnEncoder {
  /** What an entry takes here, as a row group's value, levels and dictionary id. */
  static final int BYTES_PER_ENTRY = 14;

  private static final int MAX_PAGE_BYTES = ParquetProperties.DEFAULT_PAGE_SIZE;

  private final DecodedColumn column;
  private final int presentLevel;
  private final int[] rows;
  private final PageSpill spill;
  private final int[] rowStarts;
  private final boolean repeated;
  private ByteBuffer page = ByteBuffer.allocate(0);

  // The current row group: its levels, and its values without the NULLs.
  private long[] values = {};
  private byte[] definitionLevels = {};
  private byte[] repetitionLevels = {};
  private int entries;
  private int valueCount;

  /** Where a page ends among the row group's entries and values. */
  private record PageEnd(int rows, int entry, int value) {}

  ColumnEncoder(DecodedColumn column, int presentLevel, int[] rows, PageSpill spill) {
    this.column = column;
    this.presentLevel = presentLevel;
    this.rows = rows;
    this.spill = spill;
    this.repeated = column.descriptor.getMaxRepetitionLevel() > 0;
    this.rowStarts = column.rowStarts();
  }

  /**
   * @param cuts the positions in the order where the row group's pages start, and then its end
   */
  EncodedChunk encode(int[] cuts) throws IOException {
    List<PageEnd> ends = gather(cuts);
    boolean isFlag =
        column.descriptor.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BOOLEAN;
    Optional<ChunkDictionary> dictionary =
        isFlag ? Optional.empty() : ChunkDictionary.of(column.store, values, valueCount);
    Optional<PageSpill.Page> dictionaryPage = Optional.empty();
    if (dictionary.isPresent()) {
      page.clear();
      putPlain(dictionary.get().distinct, 0, dictionary.get().size);
      dictionaryPage = Optional.of(spill.add(page));
    }
    List<EncodedChunk.Data> pages = new ArrayList<>();
    PageEnd start = new PageEnd(0, 0, 0);
    for (PageEnd end : ends) {
      pages.add(encodePage(start, end, dictionary));
      start = end;
    }
    int size = dictionary.map(found -> found.size).orElse(0);
    return new EncodedChunk(column.descriptor, dictionaryPage, size, pages, nullRows());
  }

  private List<PageEnd> gather(int[] cuts) {
    makeRoom(cuts[0], cuts[cuts.length - 1]);
    entries = 0;
    valueCount = 0;
    int defined = column.descriptor.getMaxDefinitionLevel();
    List<PageEnd> ends = new ArrayList<>();
    for (int cut = 1; cut < cuts.length; cut++) {
      int pageStart = cuts[cut - 1];
      long bytes = 0;
      for (int position = pageStart; position < cuts[cut]; position++) {
        int row = rows[position];
        int end = repeated ? rowStarts[row + 1] : row + 1;
        for (int entry = repeated ? rowStarts[row] : row; entry < end; entry++) {
          if (repeated) {
            repetitionLevels[entries] = column.repetitionLevels[entry];
          }
          definitionLevels[entries++] = column.definitionLevels[entry];
          if (column.definitionLevels[entry] == defined) {
            values[valueCount++] = column.values[entry];
            bytes += column.store.plainBytes(column.values[entry]);
          }
        }
        if (bytes >= MAX_PAGE_BYTES || position + 1 == cuts[cut]) {
          ends.add(new PageEnd(position + 1 - pageStart, entries, valueCount));
          pageStart = position + 1;
          bytes = 0;
        }
      }
    }
    return ends;
  }

  private void makeRoom(int from, int to) {
    int needed =
        repeated
            ? Arrays.stream(rows, from, to).map(row -> rowStarts[row + 1] - rowStarts[row]).sum()
            : to - from;
    if (values.length < needed) {
      values = new long[needed];
      definitionLevels = new byte[needed];
      repetitionLevels = new byte[repeated ? needed : 0];
    }
  }

  /** A NULL array or struct is one entry, with a level below that of its being there. */
  private long nullRows() {
    int nulls = 0;
    for (int entry = 0; valueCount < entries && entry < entries; entry++) {
      nulls += definitionLevels[entry] < presentLevel ? 1 : 0;
    }
    return nulls;
  }

  private EncodedChunk.Data encodePage(
      PageEnd start, PageEnd end, Optional<ChunkDictionary> dictionary) throws IOException {
    page.clear();
    putLevels(repetitionLevels, column.descriptor.getMaxRepetitionLevel(), start, end);
    putLevels(definitionLevels, column.descriptor.getMaxDefinitionLevel(), start, end);
    if (dictionary.isPresent()) {
      int[] ids = dictionary.get().ids;
      byte[] packed = pack(dictionary.get().bitWidth(), start.value, end.value, i -> ids[i]);
      room(1 + packed.length).put((byte) dictionary.get().bitWidth()).put(packed);
    } else {
      putPlain(values, start.value, end.value);
    }
    int count = end.entry - start.entry;
    int nulls = count - (end.value - start.value);
    return new EncodedChunk.Data(
        spill.add(page),
        count,
        end.rows,
        column.store.statistics(values, start.value, end.value, nulls));
  }

  private void putLevels(byte[] levels, int max, PageEnd start, PageEnd end) throws IOException {
    if (max > 0) {
      byte[] packed =
          pack(BytesUtils.getWidthFromMaxInt(max), start.entry, end.entry, i -> levels[i]);
      room(Integer.BYTES + packed.length).putInt(packed.length).put(packed);
    }
  }

  private static byte[] pack(int bitWidth, int from, int to, IntUnaryOperator numbers)
      throws IOException {
    try (RunLengthBitPackingHybridEncoder encoder =
        new RunLengthBitPackingHybridEncoder(
            bitWidth, 1024, MAX_PAGE_BYTES, HeapByteBufferAllocator.getInstance())) {
      for (int i = from; i < to; i++) {
        encoder.writeInt(numbers.applyAsInt(i));
      }
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      encoder.toBytes().writeAllTo(packed);
      return packed.toByteArray();
    }
  }

  private void putPlain(long[] plain, int from, int to) {
    int bytes = 0;
    for (int i = from; i < to; i++) {
      bytes += column.store.plainBytes(plain[i]);
    }
    column.store.writePlain(plain, from, to, room(bytes));
  }

  private ByteBuffer room(int bytes) {
    if (page.remaining() < bytes) {
      int capacity = page.position() + bytes + bytes / 4;
      page = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(page.flip());
    }
    return page;
  }
}
