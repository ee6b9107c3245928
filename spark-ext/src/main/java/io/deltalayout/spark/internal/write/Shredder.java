package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.ColumnBuffer;
import io.deltalayout.parquet.RowWriter;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.Field;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Takes Spark's rows apart into Parquet's columns and levels, in the standard layout of each type.
 */
final class Shredder {
  private static final int LONG_DIGITS = 18;

  /** Puts the value at {@code ordinal} into the columns under one field. */
  private interface Sink {
    void add(SpecializedGetters from, int ordinal, int repetition);
  }

  private final List<ColumnBuffer> columns;
  private final Sink[] sinks;
  private final int[] ordinals;
  private int columnsTaken;

  /**
   * For rows of more columns than the file has.
   *
   * @param ordinals where each of the fields is in a row
   */
  Shredder(List<Field> fields, int[] ordinals, List<ColumnBuffer> columns) {
    this.ordinals = ordinals;
    this.columns = columns;
    this.sinks = sinks(fields, 0, 0);
  }

  /**
   * Values are taken by position, so each column must have just the table's type, down to the order
   * of its fields.
   */
  static Optional<String> obstacle(StructType rows, StructType table) {
    return Arrays.stream(rows.fields())
        .filter(
            given ->
                StoredColumns.field(table, given.name())
                    .map(
                        wanted ->
                            !DataType.equalsIgnoreCaseAndNullability(
                                given.dataType(), wanted.dataType()))
                    .orElse(!given.dataType().equals(DataTypes.LongType)))
        .findFirst()
        .map(
            given ->
                "the rows have column %s as %s".formatted(given.name(), given.dataType().sql()));
  }

  void addAll(Iterator<InternalRow> rows, RowWriter writer) throws IOException {
    while (rows.hasNext()) {
      InternalRow row = rows.next();
      for (int i = 0; i < sinks.length; i++) {
        sinks[i].add(row, ordinals[i], 0);
      }
      writer.endRow();
    }
  }

  /**
   * @param defined the definition level at which the struct is there
   * @param depth how many arrays and maps it lies in
   */
  private Sink[] sinks(List<Field> fields, int defined, int depth) {
    Sink[] made = new Sink[fields.size()];
    for (int i = 0; i < made.length; i++) {
      made[i] = nullable(fields.get(i), defined, depth);
    }
    return made;
  }

  private Sink nullable(Field field, int defined, int depth) {
    int first = columnsTaken;
    Sink present = present(field, defined + 1, depth);
    List<ColumnBuffer> own = columns.subList(first, columnsTaken);
    return (from, ordinal, repetition) -> {
      if (from.isNullAt(ordinal)) {
        addAbsent(own, defined, repetition);
      } else {
        present.add(from, ordinal, repetition);
      }
    };
  }

  private static void addAbsent(List<ColumnBuffer> columns, int defined, int repetition) {
    for (ColumnBuffer column : columns) {
      column.addAbsent(defined, repetition);
    }
  }

  private Sink present(Field field, int defined, int depth) {
    int first = columnsTaken;
    switch (field.type()) {
      case "struct" -> {
        Sink[] inner = sinks(field.children(), defined, depth);
        return (from, ordinal, repetition) -> {
          InternalRow row = from.getStruct(ordinal, inner.length);
          for (int i = 0; i < inner.length; i++) {
            inner[i].add(row, i, repetition);
          }
        };
      }
      case "array" -> {
        Repeated items =
            repeated(
                nullable(field.children().get(0), defined + 1, depth + 1), first, defined, depth);
        return (from, ordinal, repetition) -> items.add(from.getArray(ordinal), repetition);
      }
      case "map" -> {
        Repeated keys =
            repeated(
                present(field.children().get(0), defined + 1, depth + 1), first, defined, depth);
        int firstValue = columnsTaken;
        Repeated values =
            repeated(
                nullable(field.children().get(1), defined + 1, depth + 1),
                firstValue,
                defined,
                depth);
        return (from, ordinal, repetition) -> {
          MapData entries = from.getMap(ordinal);
          keys.add(entries.keyArray(), repetition);
          values.add(entries.valueArray(), repetition);
        };
      }
      case "variant" -> {
        ColumnBuffer value = columns.get(columnsTaken++);
        ColumnBuffer metadata = columns.get(columnsTaken++);
        return (from, ordinal, repetition) -> {
          byte[][] parts = SparkShim.variantParts(from, ordinal);
          value.addBytes(ByteBuffer.wrap(parts[0]), repetition);
          metadata.addBytes(ByteBuffer.wrap(parts[1]), repetition);
        };
      }
      default -> {
        return primitive(field, columns.get(columnsTaken++));
      }
    }
  }

  private Repeated repeated(Sink item, int firstColumn, int defined, int depth) {
    return new Repeated(item, columns.subList(firstColumn, columnsTaken), defined, depth + 1);
  }

  private record Repeated(Sink item, List<ColumnBuffer> columns, int defined, int depth) {
    void add(ArrayData items, int repetition) {
      if (items.numElements() == 0) {
        addAbsent(columns, defined, repetition);
      }
      for (int i = 0; i < items.numElements(); i++) {
        item.add(items, i, i == 0 ? repetition : depth);
      }
    }
  }

  private static Sink primitive(Field field, ColumnBuffer column) {
    return switch (field.type()) {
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
      default -> decimal(field.precision(), field.scale(), column);
    };
  }

  private static Sink decimal(int precision, int scale, ColumnBuffer column) {
    return precision <= LONG_DIGITS
        ? (from, i, level) ->
            column.addNumber(from.getDecimal(i, precision, scale).toUnscaledLong(), level)
        : (from, i, level) ->
            column.addWide(
                from.getDecimal(i, precision, scale).toJavaBigDecimal().unscaledValue(), level);
  }
}
