package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import java.util.BitSet;
import java.util.Optional;
import org.apache.parquet.bytes.BytesUtils;

/** The distinct values of one column chunk, and the place of each of its values among them. */
final class ChunkDictionary {
  /** Parquet's default. A reader loads the dictionary whole, however few pages it wants. */
  private static final long MAX_BYTES = ByteSize.MB;

  private static final int MAX_SIZE = 1 << 17;
  private static final int PROBE = 4096;

  final long[] distinct;
  final int[] ids;
  int size;
  private long bytes;

  private ChunkDictionary(int count) {
    distinct = new long[Math.min(MAX_SIZE, count / 2 + 1)];
    ids = new int[count];
  }

  /** Empty unless the values repeat enough to take less room this way. */
  static Optional<ChunkDictionary> of(ValueStore store, long[] values, int count) {
    ChunkDictionary dictionary = new ChunkDictionary(count);
    return count > 0 && dictionary.fill(store, values) ? Optional.of(dictionary) : Optional.empty();
  }

  int bitWidth() {
    return Math.max(1, BytesUtils.getWidthFromMaxInt(size - 1));
  }

  long[] distinctAmong(int from, int to) {
    BitSet used = new BitSet(size);
    for (int i = from; i < to; i++) {
      used.set(ids[i]);
    }
    return used.stream().mapToLong(id -> distinct[id]).toArray();
  }

  private boolean fill(ValueStore store, long[] values) {
    int bits = BytesUtils.getWidthFromMaxInt(2 * distinct.length);
    int[] idAfter = new int[1 << bits];
    long plainBytes = 0;
    for (int i = 0; i < ids.length; i++) {
      long value = values[i];
      int slot = (int) (store.hash(value) >>> (Long.SIZE - bits));
      while (idAfter[slot] != 0 && !store.same(distinct[idAfter[slot] - 1], value)) {
        slot = (slot + 1) & (idAfter.length - 1);
      }
      if (idAfter[slot] == 0) {
        bytes += store.plainBytes(value);
        if (size == distinct.length || bytes > MAX_BYTES) {
          return false;
        }
        distinct[size++] = value;
        idAfter[slot] = size;
      }
      ids[i] = idAfter[slot] - 1;
      plainBytes += store.plainBytes(value);
      // Among n of d equally likely values about n^2 / 2d repeat, so this few mean far too many.
      if (i == PROBE && 4L * (PROBE + 1 - size) * ids.length < (long) PROBE * PROBE) {
        return false;
      }
    }
    return bytes + (long) ids.length * bitWidth() / Byte.SIZE < plainBytes * 3 / 4;
  }
}
