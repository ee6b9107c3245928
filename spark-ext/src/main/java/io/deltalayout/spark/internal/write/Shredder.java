package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.ColumnBuffer;
import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.parquet.RowWriter;
import io.deltalayout.parquet.Workspace;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.Field;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Takes Spark's rows apart into Parquet's columns and levels, in the standard layouts. */
final class Shredder {
  private static final int LONG_DIGITS = 18;

  /** Puts the value at {@code ordinal} into the columns under one field. */
  private interface Sink {
    void add(SpecializedGetters from, int ordinal, int repetition);
  }

  private final List<ColumnBuffer> columns;
  private final Sink[] sinks;

  private int columnsTaken;

  private Shredder(List<Field> fields, List<ColumnBuffer> columns) {
    this.columns = columns;
    this.sinks = sinks(fields, 0, 0);
  }

  /**
   * Values are taken by position, so each column must have just the table's type, down to the order
   * of its fields.
   */
  static Optional<String> obstacle(StructType rows, StructType table) {
    for (StructField given : rows.fields()) {
      DataType wanted =
          StoredColumns.field(table, given.name())
              .map(StructField::dataType)
              .orElse(DataTypes.LongType);
      if (!DataType.equalsIgnoreCaseAndNullability(given.dataType(), wanted)) {
        return Optional.of(
            "the rows have column %s as %s".formatted(given.name(), given.dataType().sql()));
      }
    }
    return Optional.empty();
  }

  /** Writes one file. {@code ordinals} says where each of the recipe's fields lies in a row. */
  static List<WrittenFile> write(
      Iterator<InternalRow> rows,
      int[] ordinals,
      FileRecipe recipe,
      RowWriter.Grain grain,
      List<@Nullable String> partition,
      Workspace workspace)
      throws IOException {
    try (RowWriter writer = new RowWriter(recipe, grain, workspace)) {
      Sink[] sinks = new Shredder(recipe.fields(), writer.columns()).sinks;
      while (rows.hasNext()) {
        InternalRow row = rows.next();
        for (int i = 0; i < sinks.length; i++) {
          sinks[i].add(row, ordinals[i], 0);
        }
        writer.endRow();
      }
      return List.of(writer.finish(partition));
    }
  }

  /**
   * @param defined the definition level at which the struct is there
   * @param depth how many arrays and maps it lies in
   */
  private Sink[] sinks(List<Field> fields, int defined, int depth) {
    return fields.stream().map(field -> nullable(field, defined, depth)).toArray(Sink[]::new);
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
        Repeated items = repeated(field, 0, defined, depth);
        return (from, ordinal, repetition) -> items.add(from.getArray(ordinal), repetition);
      }
      case "map" -> {
        Repeated keys = repeated(field, 0, defined, depth);
        Repeated values = repeated(field, 1, defined, depth);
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

  private Repeated repeated(Field parent, int child, int defined, int depth) {
    int first = columnsTaken;
    Field field = parent.children().get(child);
    Sink item =
        parent.type().equals("map") && child == 0
            ? present(field, defined + 1, depth + 1)
            : nullable(field, defined + 1, depth + 1);
    return new Repeated(item, columns.subList(first, columnsTaken), defined, depth + 1);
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
