package io.deltalayout.parquet;

import java.util.stream.IntStream;

/**
 * Some of the rows of some files, by their positions counted through all those files.
 *
 * @param before for each word, how many members come before it; empty if every row is one
 */
@SuppressWarnings("ArrayRecordComponent") // Subsets are never compared.
record RowSubset(long[] words, int[] before) {
  static final RowSubset ALL = new RowSubset(new long[0], new int[0]);

  static RowSubset of(int rows, IntStream members) {
    long[] words = new long[rows / Long.SIZE + 1];
    members.forEach(row -> words[row / Long.SIZE] |= 1L << row);
    int[] before = new int[words.length];
    for (int i = 1; i < words.length; i++) {
      before[i] = before[i - 1] + Long.bitCount(words[i - 1]);
    }
    return new RowSubset(words, before);
  }

  boolean isAll() {
    return before.length == 0;
  }

  boolean contains(int row) {
    return isAll() || (words[row / Long.SIZE] & (1L << row)) != 0;
  }

  /** For a member, that is its place among them. */
  int countBefore(int row) {
    return isAll()
        ? row
        : before[row / Long.SIZE] + Long.bitCount(words[row / Long.SIZE] & ((1L << row) - 1));
  }
}
