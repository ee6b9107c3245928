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
import org.apache.parquet.column.statistics.Statistics;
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
    int from = cuts[0];
    int to = cuts[cuts.length - 1];
    makeRoom(from, to);
    // Nearly every read here misses the cache. Loops this plain let the processor overlap them.
    if (repeated) {
      entries = 0;
      for (int position = from; position < to; position++) {
        int first = rowStarts[rows[position]];
        int count = rowStarts[rows[position] + 1] - first;
        System.arraycopy(column.values, first, values, entries, count);
        System.arraycopy(column.definitionLevels, first, definitionLevels, entries, count);
        System.arraycopy(column.repetitionLevels, first, repetitionLevels, entries, count);
        entries += count;
      }
    } else {
      entries = to - from;
      for (int i = 0; i < entries; i++) {
        values[i] = column.values[rows[from + i]];
      }
      for (int i = 0; i < entries; i++) {
        definitionLevels[i] = column.definitionLevels[rows[from + i]];
      }
    }
    valueCount = 0;
    List<PageEnd> ends = new ArrayList<>();
    int entry = 0;
    for (int cut = 1; cut < cuts.length; cut++) {
      for (int rowsLeft = cuts[cut] - cuts[cut - 1]; rowsLeft > 0; ) {
        PageEnd end = closeUpPage(entry, rowsLeft);
        ends.add(end);
        entry = end.entry;
        valueCount = end.value;
        rowsLeft -= end.rows;
      }
    }
    return ends;
  }

  /** Drops the NULLs from the values of the next page, which ends early if they are large. */
  private PageEnd closeUpPage(int firstEntry, int mostRows) {
    int defined = column.descriptor.getMaxDefinitionLevel();
    int entry = firstEntry;
    int value = valueCount;
    int pageRows = 0;
    for (long bytes = 0; pageRows < mostRows && bytes < MAX_PAGE_BYTES; pageRows++) {
      do {
        if (definitionLevels[entry] == defined) {
          bytes += column.store.plainBytes(values[entry]);
          values[value++] = values[entry];
        }
        entry++;
      } while (repeated && entry < entries && repetitionLevels[entry] != 0);
    }
    return new PageEnd(pageRows, entry, value);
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
    int count = end.entry - start.entry;
    int nulls = count - (end.value - start.value);
    page.clear();
    putLevels(repetitionLevels, column.descriptor.getMaxRepetitionLevel(), start, end);
    int defined = column.descriptor.getMaxDefinitionLevel();
    if (nulls == 0 && defined > 0) {
      ByteBuffer levels = levelsWithoutNulls(count, defined);
      room(levels.remaining()).put(levels);
    } else {
      putLevels(definitionLevels, defined, start, end);
    }
    Statistics<?> statistics;
    if (dictionary.isPresent()) {
      int[] ids = dictionary.get().ids;
      byte[] packed = pack(dictionary.get().bitWidth(), start.value, end.value, i -> ids[i]);
      room(1 + packed.length).put((byte) dictionary.get().bitWidth()).put(packed);
      long[] used = dictionary.get().distinctAmong(start.value, end.value);
      statistics = column.store.statistics(used, 0, used.length, nulls);
    } else {
      putPlain(values, start.value, end.value);
      statistics = column.store.statistics(values, start.value, end.value, nulls);
    }
    return new EncodedChunk.Data(spill.add(page), count, end.rows, statistics);
  }

  /** The definition levels of the commonest page: their length, and then a single run. */
  static ByteBuffer levelsWithoutNulls(int count, int level) throws IOException {
    ByteBuffer levels =
        ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN).position(Integer.BYTES);
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    BytesUtils.writeUnsignedVarInt(count << 1, header);
    return levels.put(header.toByteArray()).put((byte) level).putInt(0, header.size() + 1).flip();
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
