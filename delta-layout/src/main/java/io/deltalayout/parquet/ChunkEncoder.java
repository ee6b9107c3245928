package io.deltalayout.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;

/** Turns the entries of one column chunk into pages, a batch of rows at a time. */
final class ChunkEncoder {
  private static final int MAX_PAGE_BYTES = ParquetProperties.DEFAULT_PAGE_SIZE;

  private final ColumnDescriptor column;
  private final int presentLevel;
  private final PageSpill spill;
  private final ChunkDictionary dictionary;
  private final List<EncodedChunk.Data> pages = new ArrayList<>();
  private int idsInUse;
  private long nullRows;

  /** Where a page ends among the batch's entries and values. */
  private record PageEnd(int rows, int entry, int value) {}

  ChunkEncoder(FileSchema.Leaf leaf, PageSpill spill) {
    this.column = leaf.descriptor();
    this.presentLevel = leaf.presentLevel();
    this.spill = spill;
    this.dictionary = new ChunkDictionary(column.getPrimitiveType());
  }

  long heapBytes() {
    return dictionary.heapBytes();
  }

  /**
   * Encodes at least one row.
   *
   * @param cuts the rows at which pages must start, and then the end
   */
  void add(Entries batch, int[] cuts, boolean isLast) throws IOException {
    Optional<ChunkDictionary.Ids> ids = dictionary.add(batch, RowOrder.end(cuts) - cuts[0], isLast);
    int byId = ids.map(ChunkDictionary.Ids::count).orElse(-1);
    PageEnd start = new PageEnd(0, 0, 0);
    for (int cut = 1; cut < cuts.length; cut++) {
      for (int rowsLeft = cuts[cut] - cuts[cut - 1]; rowsLeft > 0; rowsLeft -= start.rows) {
        PageEnd end = endOfPage(batch, start, rowsLeft, byId);
        encodePage(batch, start, end, ids.filter(known -> end.value <= byId));
        start = end;
      }
    }
    dictionary.dropIfClosed(idsInUse);
    // A NULL array or struct is one entry, with a level below that of its being there.
    for (int entry = 0; batch.valueCount < batch.count && entry < batch.count; entry++) {
      nullRows += batch.definitionLevels[entry] < presentLevel ? 1 : 0;
    }
  }

  EncodedChunk finish() throws IOException {
    Optional<PageSpill.Page> dictionaryPage = Optional.empty();
    if (idsInUse > 0) {
      putPlain(dictionary.store, dictionary.distinct(), 0, idsInUse);
      dictionaryPage = Optional.of(spill.endPage());
    }
    return new EncodedChunk(column, dictionaryPage, idsInUse, pages, nullRows);
  }

  /** A page ends early if its values are large, and where those that have an id end. */
  private PageEnd endOfPage(Entries batch, PageEnd start, int mostRows, int byId) {
    boolean repeated = column.getMaxRepetitionLevel() > 0;
    boolean areSmall = byId == batch.valueCount || !batch.store.holdsBytes();
    if (!repeated
        && batch.count == batch.valueCount
        && areSmall
        && (start.value >= byId || start.value + mostRows <= byId)) {
      return new PageEnd(mostRows, start.entry + mostRows, start.value + mostRows);
    }
    int defined = column.getMaxDefinitionLevel();
    int entry = start.entry;
    int value = start.value;
    int rows = 0;
    for (long bytes = 0; rows < mostRows && bytes < MAX_PAGE_BYTES; rows++) {
      int firstEntry = entry;
      int firstValue = value;
      do {
        if (batch.definitionLevels[entry++] == defined) {
          bytes += value < byId ? Integer.BYTES : batch.store.plainBytes(batch.values[value]);
          value++;
        }
      } while (repeated && entry < batch.count && batch.repetitionLevels[entry] != 0);
      if (rows > 0 && firstValue <= byId && value > byId) {
        return new PageEnd(rows, firstEntry, firstValue);
      }
    }
    return new PageEnd(rows, entry, value);
  }

  private void encodePage(
      Entries batch, PageEnd start, PageEnd end, Optional<ChunkDictionary.Ids> byId)
      throws IOException {
    int count = end.entry - start.entry;
    int nulls = count - (end.value - start.value);
    putLevels(batch.repetitionLevels, column.getMaxRepetitionLevel(), start, end);
    int defined = column.getMaxDefinitionLevel();
    if (nulls == 0 && defined > 0) {
      ByteBuffer levels = levelsWithoutNulls(count, defined);
      spill.room(levels.remaining()).put(levels);
    } else {
      putLevels(batch.definitionLevels, defined, start, end);
    }
    Statistics<?> statistics;
    if (byId.isPresent()) {
      int[] ids = byId.get().ofValues();
      BitSet used = new BitSet();
      for (int i = start.value; i < end.value; i++) {
        used.set(ids[i]);
      }
      // Even a page of NULLs that names the dictionary needs there to be one.
      idsInUse = Math.max(idsInUse, Math.max(1, used.length()));
      int bitWidth = ChunkDictionary.bitWidth(used.length());
      byte[] packed = pack(bitWidth, start.value, end.value, i -> ids[i]);
      spill.room(1 + packed.length).put((byte) bitWidth).put(packed);
      long[] values = used.stream().mapToLong(id -> dictionary.distinct()[id]).toArray();
      statistics = dictionary.store.statistics(values, 0, values.length, nulls);
    } else {
      putPlain(batch.store, batch.values, start.value, end.value);
      statistics = batch.store.statistics(batch.values, start.value, end.value, nulls);
    }
    pages.add(
        new EncodedChunk.Data(spill.endPage(), count, end.rows, byId.isPresent(), statistics));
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
      spill.room(Integer.BYTES + packed.length).putInt(packed.length).put(packed);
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

  private void putPlain(ValueStore store, long[] values, int from, int to) {
    int bytes = 0;
    for (int i = from; i < to; i++) {
      bytes += store.plainBytes(values[i]);
    }
    store.writePlain(values, from, to, spill.room(bytes));
  }
}
