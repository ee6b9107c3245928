package io.deltalayout.parquet;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Holds any Parquet value as one long: a number as its bits, and bytes as their offset and length
 * in one shared array. That lets the code that moves values ignore their type.
 */
final class ValueStore {
  /** Longer bounds bloat the footer and skip no better. */
  private static final int MAX_BOUND_BYTES = 128;

  private final PrimitiveType type;
  private final PrimitiveTypeName physical;
  private final boolean signedBytes;
  private final boolean holdsBytes;
  private final byte[] heap;
  private int used;

  /** A column took more room than its footer let us expect. */
  static final class Overflow extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  ValueStore(PrimitiveType type, int heapBytes) {
    this.type = type;
    this.physical = type.getPrimitiveTypeName();
    this.signedBytes = type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation;
    this.holdsBytes = holdsBytes(type);
    this.heap = new byte[heapBytes];
  }

  static boolean holdsBytes(PrimitiveType type) {
    return type.getPrimitiveTypeName().javaType == Binary.class;
  }

  boolean holdsBytes() {
    return holdsBytes;
  }

  long add(ByteBuffer from, int length) {
    if (length > heap.length - used) {
      throw new Overflow();
    }
    from.get(heap, used, length);
    used += length;
    return (long) (used - length) << 32 | length;
  }

  int plainBytes(long value) {
    return switch (physical) {
      case BOOLEAN -> 1;
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case BINARY -> Integer.BYTES + length(value);
      case INT96, FIXED_LEN_BYTE_ARRAY -> length(value);
    };
  }

  /** Appends values in Parquet's PLAIN encoding. */
  void writePlain(long[] values, int from, int to, ByteBuffer out) {
    switch (physical) {
      case BOOLEAN -> {
        for (int i = from; i < to; i += Byte.SIZE) {
          long bits = 0;
          for (int bit = 0; bit < Byte.SIZE && i + bit < to; bit++) {
            bits |= values[i + bit] << bit;
          }
          out.put((byte) bits);
        }
      }
      case INT32, FLOAT -> {
        for (int i = from; i < to; i++) {
          out.putInt((int) values[i]);
        }
      }
      case INT64, DOUBLE -> {
        out.asLongBuffer().put(values, from, to - from);
        out.position(out.position() + Long.BYTES * (to - from));
      }
      case BINARY, INT96, FIXED_LEN_BYTE_ARRAY -> {
        for (int i = from; i < to; i++) {
          if (physical == PrimitiveTypeName.BINARY) {
            out.putInt(length(values[i]));
          }
          out.put(heap, offset(values[i]), length(values[i]));
        }
      }
    }
  }

  /** For a number. Bytes have no key but their rank. */
  long sortKey(long value) {
    return switch (physical) {
      case FLOAT -> SortKeys.ofReal(Float.intBitsToFloat((int) value));
      case DOUBLE -> SortKeys.ofReal(Double.longBitsToDouble(value));
      default -> value;
    };
  }

  int compare(long left, long right) {
    if (!holdsBytes) {
      return Long.compare(sortKey(left), sortKey(right));
    }
    if (signedBytes) {
      return type.<Binary>comparator().compare(binary(left), binary(right));
    }
    int a = offset(left);
    int b = offset(right);
    // Most comparisons with a page's bounds end at the first byte.
    if (length(left) > 0 && length(right) > 0 && heap[a] != heap[b]) {
      return Byte.compareUnsigned(heap[a], heap[b]);
    }
    return Arrays.compareUnsigned(heap, a, a + length(left), heap, b, b + length(right));
  }

  /** Bit for bit, so that each zero and each NaN stays what it was. */
  boolean same(long left, long right) {
    int a = offset(left);
    int b = offset(right);
    return left == right
        || (holdsBytes && Arrays.equals(heap, a, a + length(left), heap, b, b + length(right)));
  }

  /** Well mixed in its upper bits. */
  long hash(long value) {
    long hash = holdsBytes ? 0 : value ^ (value >>> 32);
    if (holdsBytes) {
      for (int i = offset(value), end = i + length(value); i < end; i++) {
        hash = hash * 131 + heap[i];
      }
    }
    return hash * 0x9E3779B97F4A7C15L;
  }

  Statistics<?> statistics(long[] values, int from, int to, long nulls) {
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(nulls);
    if (from < to) {
      long min = values[from];
      long max = min;
      for (int i = from + 1; i < to; i++) {
        if (compare(values[i], min) < 0) {
          min = values[i];
        } else if (compare(values[i], max) > 0) {
          max = values[i];
        }
      }
      include(statistics, min, BinaryTruncator::truncateMin);
      include(statistics, max, BinaryTruncator::truncateMax);
    }
    return statistics;
  }

  private interface Shortening {
    Binary apply(BinaryTruncator truncator, Binary value, int length);
  }

  private void include(Statistics<?> statistics, long value, Shortening shortening) {
    switch (physical) {
      case BOOLEAN -> statistics.updateStats(value != 0);
      case INT32 -> statistics.updateStats((int) value);
      case INT64 -> statistics.updateStats(value);
      case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) value));
      case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(value));
      case BINARY, INT96, FIXED_LEN_BYTE_ARRAY -> {
        Binary bound = binary(value);
        if (physical == PrimitiveTypeName.BINARY && length(value) > MAX_BOUND_BYTES) {
          bound = shortening.apply(BinaryTruncator.getTruncator(type), bound, MAX_BOUND_BYTES);
        }
        // A copy, because statistics outlive the column's array.
        statistics.updateStats(Binary.fromConstantByteArray(bound.getBytes()));
      }
    }
  }

  private Binary binary(long value) {
    return Binary.fromConstantByteArray(heap, offset(value), length(value));
  }

  private static int offset(long value) {
    return (int) (value >>> 32);
  }

  private static int length(long value) {
    return (int) value;
  }
}
