package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.ColumnBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/**
 * Takes Spark's rows apart into Parquet's columns and levels, in the standard layout of each type.
 */
public final class Shredder {
  /** Puts the value at {@code ordinal} into the columns under one field. */
  private interface Field {
    void add(SpecializedGetters from, int ordinal, int repetition);
  }

  private final List<ColumnBuffer> columns;
  private final Field[] fields;
  private final int[] ordinals;
  private int columnsTaken;

  /**
   * For rows of more columns than the file has.
   *
   * @param ordinals where each field of {@code schema} is in a row
   */
  Shredder(StructType schema, List<Integer> ordinals, List<ColumnBuffer> columns) {
    this.ordinals = ordinals.stream().mapToInt(ordinal -> ordinal).toArray();
    this.columns = columns;
    this.fields = fields(schema, 0, 0);
  }

  public static boolean knows(DataType type) {
    if (type instanceof StructType struct) {
      return struct.nonEmpty()
          && Arrays.stream(struct.fields()).allMatch(field -> knows(field.dataType()));
    } else if (type instanceof ArrayType array) {
      return knows(array.elementType());
    } else if (type instanceof MapType map) {
      return knows(map.keyType()) && knows(map.valueType());
    }
    return type instanceof NumericType
        || Stream.of(
                DataTypes.BooleanType,
                DataTypes.StringType,
                DataTypes.BinaryType,
                DataTypes.DateType,
                DataTypes.TimestampType,
                DataTypes.TimestampNTZType)
            .anyMatch(type::equals);
  }

  void add(InternalRow row) {
    for (int i = 0; i < fields.length; i++) {
      fields[i].add(row, ordinals[i], 0);
    }
  }

  /**
   * @param defined the definition level at which the struct is there
   * @param depth how many arrays and maps it lies in
   */
  private Field[] fields(StructType struct, int defined, int depth) {
    Field[] made = new Field[struct.length()];
    for (int i = 0; i < made.length; i++) {
      made[i] = field(struct.fields()[i].dataType(), struct.fields()[i].nullable(), defined, depth);
    }
    return made;
  }

  private Field field(DataType type, boolean nullable, int defined, int depth) {
    int first = columnsTaken;
    Field present = present(type, nullable ? defined + 1 : defined, depth);
    List<ColumnBuffer> own = columns.subList(first, columnsTaken);
    return (from, ordinal, repetition) -> {
      if (!from.isNullAt(ordinal)) {
        present.add(from, ordinal, repetition);
      } else if (nullable) {
        addAbsent(own, defined, repetition);
      } else {
        throw new IllegalStateException(
            "A value of type " + type.sql() + " is NULL where its schema says that it cannot be.");
      }
    };
  }

  private static void addAbsent(List<ColumnBuffer> columns, int defined, int repetition) {
    for (ColumnBuffer column : columns) {
      column.addAbsent(defined, repetition);
    }
  }

  private Field present(DataType type, int defined, int depth) {
    int first = columnsTaken;
    if (type instanceof StructType struct) {
      Field[] inner = fields(struct, defined, depth);
      return (from, ordinal, repetition) -> {
        InternalRow row = from.getStruct(ordinal, inner.length);
        for (int i = 0; i < inner.length; i++) {
          inner[i].add(row, i, repetition);
        }
      };
    } else if (type instanceof ArrayType array) {
      Field elements = field(array.elementType(), array.containsNull(), defined + 1, depth + 1);
      Repeated items =
          new Repeated(elements, columns.subList(first, columnsTaken), defined, depth + 1);
      return (from, ordinal, repetition) -> items.add(from.getArray(ordinal), repetition);
    } else if (type instanceof MapType map) {
      Field key = field(map.keyType(), false, defined + 1, depth + 1);
      int firstValue = columnsTaken;
      Field value = field(map.valueType(), map.valueContainsNull(), defined + 1, depth + 1);
      Repeated keys = new Repeated(key, columns.subList(first, firstValue), defined, depth + 1);
      Repeated values =
          new Repeated(value, columns.subList(firstValue, columnsTaken), defined, depth + 1);
      return (from, ordinal, repetition) -> {
        MapData entries = from.getMap(ordinal);
        keys.add(entries.keyArray(), repetition);
        values.add(entries.valueArray(), repetition);
      };
    }
    return primitive(type, columns.get(columnsTaken++));
  }

  private record Repeated(Field item, List<ColumnBuffer> columns, int defined, int depth) {
    void add(ArrayData items, int repetition) {
      if (items.numElements() == 0) {
        addAbsent(columns, defined, repetition);
      }
      for (int i = 0; i < items.numElements(); i++) {
        item.add(items, i, i == 0 ? repetition : depth);
      }
    }
  }

  private static Field primitive(DataType type, ColumnBuffer column) {
    if (type instanceof DecimalType decimal) {
      return decimal(decimal.precision(), decimal.scale(), column);
    }
    return switch (type.typeName()) {
      case "boolean" -> (from, i, level) -> column.addNumber(from.getBoolean(i) ? 1 : 0, level);
      case "byte" -> (from, i, level) -> column.addNumber(from.getByte(i), level);
      case "short" -> (from, i, level) -> column.addNumber(from.getShort(i), level);
      case "integer", "date" -> (from, i, level) -> column.addNumber(from.getInt(i), level);
      case "long", "timestamp", "timestamp_ntz" ->
          (from, i, level) -> column.addNumber(from.getLong(i), level);
      case "float" ->
          (from, i, level) -> column.addNumber(Float.floatToRawIntBits(from.getFloat(i)), level);
      case "double" ->
          (from, i, level) ->
              column.addNumber(Double.doubleToRawLongBits(from.getDouble(i)), level);
      case "string" ->
          (from, i, level) -> column.addBytes(from.getUTF8String(i).getByteBuffer(), level);
      case "binary" ->
          (from, i, level) -> column.addBytes(ByteBuffer.wrap(from.getBinary(i)), level);
      default -> throw new IllegalArgumentException("No Parquet column for " + type.sql());
    };
  }

  private static Field decimal(int precision, int scale, ColumnBuffer column) {
    if (precision <= Decimal.MAX_LONG_DIGITS()) {
      return (from, i, level) ->
          column.addNumber(from.getDecimal(i, precision, scale).toUnscaledLong(), level);
    }
    byte[] fixed = new byte[Decimal.minBytesForPrecision()[precision]];
    return (from, i, level) -> {
      byte[] bytes =
          from.getDecimal(i, precision, scale).toJavaBigDecimal().unscaledValue().toByteArray();
      int padding = fixed.length - bytes.length;
      Arrays.fill(fixed, 0, padding, (byte) (bytes[0] < 0 ? -1 : 0));
      System.arraycopy(bytes, 0, fixed, padding, bytes.length);
      column.addBytes(ByteBuffer.wrap(fixed), level);
    };
  }
}
