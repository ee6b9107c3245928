package io.deltalayout.parquet;

import java.util.Arrays;
import java.util.Optional;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * The distinct values of one column chunk, which arrives in one batch or several. It is used
 * wherever Parquet's own writer would use one, so that no file is much larger than that writer's.
 */
final class ChunkDictionary {
  /** Parquet's default. A reader loads the dictionary whole, however few pages it wants. */
  private static final long MAX_BYTES = ParquetProperties.DEFAULT_DICTIONARY_PAGE_SIZE;

  /** Parquet's writer judges a dictionary by its first page. */
  private static final int TRIAL_ROWS = ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT;

  private static final int FIRST_BITS = 6;

  private enum State {
    ON_TRIAL,
    KEPT,
    CLOSED
  }

  final ValueStore store;
  private long[] distinct = new long[1 << (FIRST_BITS - 1)];
  private int[] idAfter = new int[1 << FIRST_BITS];
  private int bits = FIRST_BITS;
  private int size;
  private long bytes;
  private State state;
  private long rowsSeen;
  private long valuesSeen;
  private long plainBytesSeen;

  ChunkDictionary(PrimitiveType type) {
    store = new ValueStore(type, 0);
    state =
        type.getPrimitiveTypeName() == PrimitiveTypeName.BOOLEAN ? State.CLOSED : State.ON_TRIAL;
  }

  /** Values by their ids. */
  long[] distinct() {
    return distinct;
  }

  long heapBytes() {
    return store.used()
        + (long) Long.BYTES * distinct.length
        + (long) Integer.BYTES * idAfter.length;
  }

  /**
   * The ids of the batch's first values, as many as are to be written by id.
   *
   * @return empty once the chunk goes on without the dictionary
   */
  Optional<Ids> add(Entries batch, int rows, boolean isLast) {
    if (state == State.CLOSED) {
      return Optional.empty();
    }
    int[] ids = new int[batch.valueCount];
    int trial = (int) Math.min(ids.length, Math.max(0, TRIAL_ROWS - rowsSeen) * ids.length / rows);
    rowsSeen += rows;
    int count = fill(batch, ids, 0, trial);
    if (state == State.ON_TRIAL
        && (isLast || rowsSeen >= TRIAL_ROWS || count < trial || size == 0)) {
      if (encodedBytes() >= plainBytesSeen) {
        // The whole batch may show what its start does not.
        boolean paysLater =
            count == trial
                && trial < ids.length
                && mayRepeatWithin(ids.length)
                && fill(batch, ids, trial, ids.length) == ids.length
                && encodedBytes() < plainBytesSeen * 3 / 4;
        state = paysLater ? State.KEPT : State.CLOSED;
        return paysLater ? Optional.of(new Ids(ids, ids.length)) : Optional.empty();
      }
      state = State.KEPT;
    }
    count = count == trial ? fill(batch, ids, trial, ids.length) : count;
    state = count < ids.length ? State.CLOSED : state;
    return Optional.of(new Ids(ids, count));
  }

  /** Frees what only further values would need, if there will be none. */
  void dropIfClosed(int idsInUse) {
    if (state == State.CLOSED && idAfter.length > 0) {
      idAfter = new int[0];
      distinct = Arrays.copyOf(distinct, idsInUse);
      if (idsInUse == 0) {
        store.release();
      }
    }
  }

  /** The first {@code count} of {@code ofValues} hold. */
  @SuppressWarnings("ArrayRecordComponent") // They are never compared.
  record Ids(int[] ofValues, int count) {}

  private long encodedBytes() {
    return bytes + valuesSeen * bitWidth(size) / Byte.SIZE;
  }

  static int bitWidth(int size) {
    return Math.max(1, BytesUtils.getWidthFromMaxInt(Math.max(0, size - 1)));
  }

  /**
   * Among n of d equally likely values about n^2 / 2d repeat, so few repeats mean far too many
   * values.
   */
  private boolean mayRepeatWithin(int values) {
    return 4 * (valuesSeen - size) * values >= valuesSeen * valuesSeen;
  }

  /** Returns where it stopped, which is before {@code to} if the dictionary is full. */
  private int fill(Entries batch, int[] ids, int from, int to) {
    ValueStore source = batch.store;
    for (int i = from; i < to; i++) {
      long value = batch.values[i];
      int slot = firstSlot(source.hash(value));
      while (idAfter[slot] != 0 && !source.same(value, store, distinct[idAfter[slot] - 1])) {
        slot = (slot + 1) & (idAfter.length - 1);
      }
      int plainBytes = source.plainBytes(value);
      if (idAfter[slot] != 0) {
        ids[i] = idAfter[slot] - 1;
      } else if (bytes + plainBytes > MAX_BYTES) {
        return i;
      } else {
        ids[i] = size;
        bytes += plainBytes;
        insert(slot, store.copyOf(source, value));
      }
      valuesSeen++;
      plainBytesSeen += plainBytes;
    }
    return to;
  }

  private int firstSlot(long hash) {
    return (int) (hash >>> (Long.SIZE - bits));
  }

  private void insert(int slot, long value) {
    distinct[size++] = value;
    idAfter[slot] = size;
    if (size == distinct.length) {
      distinct = Arrays.copyOf(distinct, 2 * size);
      idAfter = new int[1 << ++bits];
      for (int id = 0; id < size; id++) {
        int free = firstSlot(store.hash(distinct[id]));
        while (idAfter[free] != 0) {
          free = (free + 1) & (idAfter.length - 1);
        }
        idAfter[free] = id + 1;
      }
    }
  }
}
