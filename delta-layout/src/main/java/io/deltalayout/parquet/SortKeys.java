package io.deltalayout.parquet;

/** Longs that order as the values they stand for. Integers and times stand for themselves. */
public final class SortKeys {
  public static final long NULL = Long.MIN_VALUE;

  private SortKeys() {}

  /** NaN is the greatest value, as in Spark. */
  public static long ofReal(double value) {
    long bits = Double.doubleToLongBits(value);
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  /**
   * A value's rank among some of the column's values: odd for one of them, even between two.
   *
   * @param searchResult of a binary search in them, as {@code Arrays.binarySearch} gives it
   */
  public static long ofRank(int searchResult) {
    return searchResult >= 0 ? 2L * searchResult + 1 : 2L * (-searchResult - 1);
  }
}
