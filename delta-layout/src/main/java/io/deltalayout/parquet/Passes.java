package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * How often a reordering must read a column to stay within its task's memory. Each pass holds only
 * a share of the rows.
 */
final class Passes {
  /** A pass adds about a quarter to a column's work, and a shuffle takes five times that work. */
  private static final int MOST = 8;

  static final long MAX_ARRAY = Integer.MAX_VALUE - 16;
  private static final long IMPOSSIBLE = Long.MAX_VALUE / 2;

  /** Page buffers, the codec's, and a dictionary's hash table. */
  private static final long FIXED_BYTES = 12 * ByteSize.MB;

  static final long BYTES_PER_PAGE = 256;

  private final ParquetFiles files;
  private final List<FileSchema.Leaf> keys;
  private final List<FileSchema.Leaf> encoded;
  private final Shape shape;
  private final long rows;
  private final IdentityHashMap<FileSchema.Leaf, ColumnSize> sizes = new IdentityHashMap<>();
  private long budgetBytes;

  private Passes(
      ParquetFiles files, List<FileSchema.Leaf> keys, List<FileSchema.Leaf> encoded, Shape shape) {
    this.files = files;
    this.keys = keys;
    this.encoded = encoded;
    this.shape = shape;
    this.rows = files.rows();
  }

  /**
   * Claims the memory for as few passes as it can.
   *
   * @param keys the leaves that decide the order
   * @throws Declined if even the most need too much
   */
  static Passes reserve(
      ParquetFiles files,
      List<FileSchema.Leaf> keys,
      List<FileSchema.Leaf> encoded,
      Shape shape,
      Workspace workspace) {
    Passes passes = new Passes(files, keys, encoded, shape);
    long pages = 2 * (files.rows() / shape.pageRows() + 1) * encoded.size();
    for (int most = 1; most <= MOST && files.rows() < MAX_ARRAY; most++) {
      passes.budgetBytes = passes.peakBytes(most);
      if (passes.budgetBytes < IMPOSSIBLE
          && workspace.reserve(FIXED_BYTES + pages * BYTES_PER_PAGE + passes.budgetBytes)) {
        return passes;
      }
    }
    throw Declined.forMemory();
  }

  /** Over the key columns, to find the order. */
  int toOrder() {
    return fewest(this::orderingBytes);
  }

  int toEncode(FileSchema.Leaf leaf) {
    return fewest(passes -> encodingBytes(leaf, passes));
  }

  ColumnSize room(FileSchema.Leaf leaf, int passes) {
    return sizes.computeIfAbsent(leaf, unused -> ColumnSize.of(files, leaf)).inOneOf(passes);
  }

  private int fewest(IntToLongFunction bytes) {
    return IntStream.rangeClosed(1, MOST)
        .filter(passes -> bytes.applyAsLong(passes) <= budgetBytes)
        .findFirst()
        .orElseThrow();
  }

  private long peakBytes(int passes) {
    return encoded.stream()
        .mapToLong(leaf -> encodingBytes(leaf, passes))
        .reduce(orderingBytes(passes), Math::max);
  }

  /** Each row's old position and cell, beside first the keys of a pass and then the order. */
  private long orderingBytes(int passes) {
    long decoded = Integer.BYTES * rows / passes;
    long held = 0;
    for (FileSchema.Leaf key : keys) {
      ColumnSize room = room(key, passes);
      if (exceedsArrays(room)) {
        return IMPOSSIBLE;
      }
      long keyBytes = Long.BYTES * room.entries();
      held += keyBytes;
      decoded = Math.max(decoded, room.decodedBytes() - keyBytes);
    }
    return 2 * Integer.BYTES * rows + Math.max(held + decoded, Integer.BYTES * rows);
  }

  private long encodingBytes(FileSchema.Leaf leaf, int passes) {
    ColumnSize room = room(leaf, passes);
    if (exceedsArrays(room)) {
      return IMPOSSIBLE;
    }
    long order = Integer.BYTES * (rows + (passes > 1 ? room.entries() : 0));
    // One row group may get nearly all the entries of a repeated column.
    long encoding =
        leaf.descriptor().getMaxRepetitionLevel() > 0
            ? room.entries() * ColumnEncoder.BYTES_PER_ENTRY + 2 * Integer.BYTES * rows / passes
            : Math.round(RowOrder.TOLERANCE * shape.rowGroupRows()) * ColumnEncoder.BYTES_PER_ENTRY;
    return order + room.decodedBytes() + encoding;
  }

  private static boolean exceedsArrays(ColumnSize room) {
    return room.entries() > MAX_ARRAY || room.heapBytes() > MAX_ARRAY;
  }
}
