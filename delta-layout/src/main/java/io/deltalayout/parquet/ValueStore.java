package io.deltalayout.parquet;

import io.deltalayout.table.Value;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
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

  static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final PrimitiveType type;
  private final PrimitiveTypeName physical;
  private final boolean signedBytes;
  private final boolean holdsBytes;
  private final int fixedBytes;
  private byte[] heap;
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
    this.fixedBytes =
        switch (physical) {
          case BOOLEAN -> 1;
          case INT32, FLOAT, BINARY -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case INT96, FIXED_LEN_BYTE_ARRAY -> 0;
        };
    this.heap = new byte[heapBytes + Long.BYTES];
  }

  static boolean holdsBytes(PrimitiveType type) {
    return type.getPrimitiveTypeName().javaType == Binary.class;
  }

  boolean holdsBytes() {
    return holdsBytes;
  }

  /** For a caller that cannot tell the size beforehand. */
  void makeRoom(int length) {
    long needed = (long) used + length + Long.BYTES;
    if (needed > heap.length) {
      heap = Arrays.copyOf(heap, Math.toIntExact(Math.max(needed, heap.length * 3L / 2)));
    }
  }

  void clear() {
    used = 0;
  }

  void release() {
    heap = new byte[Long.BYTES];
    used = 0;
  }

  /** Adds a value of another store. */
  long copyOf(ValueStore other, long value) {
    if (!holdsBytes) {
      return value;
    }
    makeRoom(length(value));
    return add(ByteBuffer.wrap(other.heap, offset(value), length(value)), length(value));
  }

  int used() {
    return used;
  }

  /** Drops all bytes from {@code mark} on but those of these values, which it moves and updates. */
  void keepOnly(int mark, long[] values, IntStream ascending) {
    used = mark;
    ascending
        .filter(i -> holdsBytes && offset(values[i]) >= mark)
        .forEach(
            i -> {
              int length = length(values[i]);
              System.arraycopy(heap, offset(values[i]), heap, used, length);
              values[i] = (long) used << 32 | length;
              used += length;
            });
  }

  long add(ByteBuffer from, int length) {
    if (length > heap.length - Long.BYTES - used) {
      throw new Overflow();
    }
    from.get(heap, used, length);
    used += length;
    return (long) (used - length) << 32 | length;
  }

  /** Adds a value of this store's type. */
  long add(Value value) {
    if (value instanceof Value.Whole whole) {
      return whole.value();
    } else if (value instanceof Value.Real real) {
      return physical == PrimitiveTypeName.FLOAT
          ? Float.floatToRawIntBits((float) real.value())
          : Double.doubleToRawLongBits(real.value());
    } else if (value instanceof Value.Text text) {
      ByteBuffer bytes = StandardCharsets.UTF_8.encode(text.value());
      return add(bytes, bytes.remaining());
    }
    BigInteger unscaled =
        ((Value.Decimal) value).value().setScale(scale(), RoundingMode.HALF_UP).unscaledValue();
    return holdsBytes
        ? add(signExtended(unscaled, type.getTypeLength()), type.getTypeLength())
        : unscaled.longValueExact();
  }

  static ByteBuffer signExtended(BigInteger number, int length) {
    byte[] bytes = number.toByteArray();
    byte[] fixed = new byte[length];
    Arrays.fill(fixed, (byte) (number.signum() < 0 ? -1 : 0));
    System.arraycopy(bytes, 0, fixed, length - bytes.length, bytes.length);
    return ByteBuffer.wrap(fixed);
  }

  /** For a decimal or an integer. */
  BigDecimal decimal(long value) {
    return new BigDecimal(
        holdsBytes ? new BigInteger(heap, offset(value), length(value)) : BigInteger.valueOf(value),
        scale());
  }

  private int scale() {
    return type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
        ? decimal.getScale()
        : 0;
  }

  /** For a string. Bytes that are no UTF-8 become the replacement character. */
  String text(long value) {
    return new String(heap, offset(value), length(value), StandardCharsets.UTF_8);
  }

  boolean isText(long value) {
    return StandardCharsets.UTF_8
        .encode(text(value))
        .equals(ByteBuffer.wrap(heap, offset(value), length(value)));
  }

  /** What a value takes in a page, at most. */
  int plainBytes(long value) {
    return holdsBytes ? fixedBytes + length(value) : fixedBytes;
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
    if (physical == PrimitiveTypeName.FLOAT) {
      return SortKeys.ofReal(Float.intBitsToFloat((int) value));
    }
    return physical == PrimitiveTypeName.DOUBLE
        ? SortKeys.ofReal(Double.longBitsToDouble(value))
        : value;
  }

  int compare(long left, long right) {
    if (!holdsBytes) {
      return Long.compare(sortKey(left), sortKey(right));
    }
    if (signedBytes) {
      return type.<Binary>comparator().compare(binary(left), binary(right));
    }
    int shared = Math.min(length(left), length(right));
    for (int i = 0; i < shared; i += Long.BYTES) {
      long a = word(offset(left) + i, shared - i);
      long b = word(offset(right) + i, shared - i);
      if (a != b) {
        return Long.compareUnsigned(a, b);
      }
    }
    return length(left) - length(right);
  }

  /** The next eight bytes or fewer. Most strings are too short for Arrays to pay. */
  private long word(int offset, int remaining) {
    long word = (long) WORDS.get(heap, offset);
    return word >>> (Byte.SIZE * Math.max(0, Long.BYTES - remaining));
  }

  /** Bit for bit, so that each zero and each NaN stays what it was. */
  boolean same(long value, ValueStore other, long others) {
    if (!holdsBytes || length(value) != length(others)) {
      return !holdsBytes && value == others;
    }
    for (int i = 0; i < length(value); i += Long.BYTES) {
      if (word(offset(value) + i, length(value) - i)
          != other.word(offset(others) + i, length(value) - i)) {
        return false;
      }
    }
    return true;
  }

  /** Well mixed in its upper bits. */
  long hash(long value) {
    long hash = holdsBytes ? length(value) : value;
    for (int i = 0; holdsBytes && i < length(value); i += Long.BYTES) {
      hash = Long.rotateLeft(hash * GOLDEN_RATIO, 29) ^ word(offset(value) + i, length(value) - i);
    }
    return (hash ^ (hash >>> 32)) * GOLDEN_RATIO;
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
