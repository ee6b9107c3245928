package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Collects one Parquet column of a row group, an entry at a time, and encodes it in batches. */
public final class ColumnBuffer {
  private static final int FIRST_CAPACITY = 256;

  /** Arrays that grew past this for one batch are not kept for the next. */
  private static final long KEPT_BYTES = 4 * ByteSize.MB;

  /** What the columns of one writer hold together. */
  static final class Total {
    long bytes;
  }

  private final FileSchema.Leaf leaf;
  private final PageSpill spill;
  private final Total total;
  private final int definedLevel;
  private final int levelBytes;
  private Entries batch;
  private ChunkEncoder chunk;
  private int rowsEncoded;

  ColumnBuffer(FileSchema.Leaf leaf, PageSpill spill, Total total) {
    this.leaf = leaf;
    this.spill = spill;
    this.total = total;
    this.definedLevel = leaf.descriptor().getMaxDefinitionLevel();
    this.levelBytes = leaf.descriptor().getMaxRepetitionLevel() > 0 ? 2 : 1;
    this.batch = newBatch(leaf);
    this.chunk = new ChunkEncoder(leaf, spill);
  }

  private static Entries newBatch(FileSchema.Leaf leaf) {
    return new Entries(new ValueStore(leaf.descriptor().getPrimitiveType(), 0));
  }

  /** A whole number, a boolean as 0 or 1, or the raw bits of a float or double. */
  public void addNumber(long bits, int repetitionLevel) {
    if (batch.valueCount == batch.values.length) {
      batch.values = Arrays.copyOf(batch.values, grown(batch.valueCount));
    }
    batch.values[batch.valueCount++] = bits;
    total.bytes += Long.BYTES;
    addAbsent(definedLevel, repetitionLevel);
  }

  public void addBytes(ByteBuffer bytes, int repetitionLevel) {
    total.bytes += bytes.remaining();
    batch.store.makeRoom(bytes.remaining());
    addNumber(batch.store.add(bytes, bytes.remaining()), repetitionLevel);
  }

  /** The unscaled value of a decimal that is too wide for a long. */
  public void addWide(BigInteger unscaled, int repetitionLevel) {
    addBytes(
        ValueStore.signExtended(unscaled, leaf.descriptor().getPrimitiveType().getTypeLength()),
        repetitionLevel);
  }

  /** A NULL, or an empty array or map, at or above this column. */
  public void addAbsent(int definitionLevel, int repetitionLevel) {
    if (batch.count == batch.definitionLevels.length) {
      batch.definitionLevels = Arrays.copyOf(batch.definitionLevels, grown(batch.count));
      batch.repetitionLevels =
          Arrays.copyOf(batch.repetitionLevels, levelBytes > 1 ? grown(batch.count) : 0);
    }
    if (levelBytes > 1) {
      batch.repetitionLevels[batch.count] = (byte) repetitionLevel;
    }
    batch.definitionLevels[batch.count++] = (byte) definitionLevel;
    total.bytes += levelBytes;
  }

  private static int grown(int capacity) {
    return Math.max(FIRST_CAPACITY, capacity + capacity / 2);
  }

  long batchBytes() {
    return (long) batch.count * levelBytes
        + (long) batch.valueCount * Long.BYTES
        + batch.store.used();
  }

  long dictionaryBytes() {
    return chunk.heapBytes();
  }

  /**
   * Encodes the entries that are waiting.
   *
   * @param rows how many the row group has by now
   */
  void encode(int rows, int pageRows, boolean isLast) throws IOException {
    if (rows > rowsEncoded) {
      int[] cuts =
          IntStream.concat(
                  IntStream.iterate(rowsEncoded, row -> row < rows, row -> row + pageRows),
                  IntStream.of(rows))
              .toArray();
      chunk.add(batch, cuts, isLast);
    }
    rowsEncoded = rows;
    total.bytes -= batchBytes();
    if (batchBytes() > KEPT_BYTES) {
      batch = newBatch(leaf);
    }
    batch.count = 0;
    batch.valueCount = 0;
    batch.store.clear();
  }

  /** Call once all the row group's rows are encoded. */
  EncodedChunk endRowGroup() throws IOException {
    EncodedChunk done = chunk.finish();
    chunk = new ChunkEncoder(leaf, spill);
    rowsEncoded = 0;
    return done;
  }
}
