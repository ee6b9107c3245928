package io.deltalayout.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;

/** Collects one Parquet column of a row group, an entry at a time. */
public final class ColumnBuffer {
  private static final int FIRST_CAPACITY = 256;

  private final FileSchema.Leaf leaf;
  private final int definedLevel;
  private final ValueStore store;
  private long[] values = new long[FIRST_CAPACITY];
  private byte[] definitionLevels = new byte[FIRST_CAPACITY];
  private byte[] repetitionLevels = new byte[FIRST_CAPACITY];
  private int entries;

  ColumnBuffer(FileSchema.Leaf leaf) {
    this.leaf = leaf;
    this.definedLevel = leaf.descriptor().getMaxDefinitionLevel();
    this.store = new ValueStore(leaf.descriptor().getPrimitiveType(), 0);
  }

  /** A whole number, a boolean as 0 or 1, or the raw bits of a float or double. */
  public void addNumber(long bits, int repetitionLevel) {
    add(bits, definedLevel, repetitionLevel);
  }

  public void addBytes(ByteBuffer bytes, int repetitionLevel) {
    store.makeRoom(bytes.remaining());
    add(store.add(bytes, bytes.remaining()), definedLevel, repetitionLevel);
  }

  /** A NULL, or an empty array or map, at or above this column. */
  public void addAbsent(int definitionLevel, int repetitionLevel) {
    add(0, definitionLevel, repetitionLevel);
  }

  private void add(long value, int definitionLevel, int repetitionLevel) {
    if (entries == values.length) {
      int capacity = entries + entries / 2;
      values = Arrays.copyOf(values, capacity);
      definitionLevels = Arrays.copyOf(definitionLevels, capacity);
      repetitionLevels = Arrays.copyOf(repetitionLevels, capacity);
    }
    values[entries] = value;
    definitionLevels[entries] = (byte) definitionLevel;
    repetitionLevels[entries++] = (byte) repetitionLevel;
  }

  /** Encodes the rows so far, and starts afresh. */
  EncodedChunk drain(int[] rows, int[] pageCuts, PageSpill spill) throws IOException {
    ColumnDescriptor descriptor = leaf.descriptor();
    byte[] repetitions =
        Arrays.copyOf(repetitionLevels, descriptor.getMaxRepetitionLevel() > 0 ? entries : 0);
    DecodedColumn column =
        new DecodedColumn(descriptor, store, values, definitionLevels, repetitions);
    EncodedChunk chunk =
        new ColumnEncoder(column, leaf.presentLevel(), rows, spill).encode(pageCuts);
    entries = 0;
    store.clear();
    return chunk;
  }
}
