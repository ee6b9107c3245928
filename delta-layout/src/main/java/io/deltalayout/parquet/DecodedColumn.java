package io.deltalayout.parquet;

import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * One Parquet column of many files, in arrays. It has an entry for each value or NULL, which is one
 * a row unless the column lies in an array or a map.
 */
final class DecodedColumn {
  /** Enough to place a cut between any two pages of the largest group that a task takes. */
  private static final int RANK_SAMPLE = 16_384;

  final ColumnDescriptor descriptor;
  final ValueStore store;
  final long[] values;
  final byte[] definitionLevels;

  /** Empty unless the column is repeated. */
  final byte[] repetitionLevels;

  DecodedColumn(ColumnDescriptor descriptor, int entries, int heapBytes) {
    this.descriptor = descriptor;
    this.store = new ValueStore(descriptor.getPrimitiveType(), heapBytes);
    this.values = new long[entries];
    this.definitionLevels = new byte[entries];
    this.repetitionLevels = new byte[descriptor.getMaxRepetitionLevel() > 0 ? entries : 0];
  }

  /** For a repeated column: the first entry of each row, and then the end. */
  int[] rowStarts() {
    return IntStream.rangeClosed(0, repetitionLevels.length)
        .filter(entry -> entry == repetitionLevels.length || repetitionLevels[entry] == 0)
        .toArray();
  }

  /**
   * Turns the values into {@link SortKeys} in place, for a column that is not repeated.
   *
   * @param sample the rows among whose values bytes are ranked
   */
  long[] toSortKeys(int[] sample) {
    int present = descriptor.getMaxDefinitionLevel();
    LongUnaryOperator key = store.holdsBytes() ? ranks(present, sample) : store::sortKey;
    for (int row = 0; row < values.length; row++) {
      values[row] = definitionLevels[row] == present ? key.applyAsLong(values[row]) : SortKeys.NULL;
    }
    return values;
  }

  private LongUnaryOperator ranks(int present, int[] rows) {
    int count = Math.min(RANK_SAMPLE, rows.length);
    Set<Long> distinct = new TreeSet<>(store::compare);
    IntStream.range(0, count)
        .map(i -> rows[(int) ((long) i * rows.length / count)])
        .filter(row -> definitionLevels[row] == present)
        .forEach(row -> distinct.add(values[row]));
    long[] sample = distinct.stream().mapToLong(Long::longValue).toArray();
    return value -> SortKeys.ofRank(search(sample, value));
  }

  private int search(long[] sorted, long value) {
    int low = 0;
    int high = sorted.length - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int order = store.compare(sorted[middle], value);
      if (order == 0) {
        return middle;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -low - 1;
  }
}
