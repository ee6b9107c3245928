package io.deltalayout.parquet;

import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.Field;
import io.deltalayout.table.Value;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** How Delta's primitive types are stored, and how a value stored as one becomes another. */
final class ParquetTypes {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int INT_DIGITS = 9;
  private static final int LONG_DIGITS = 18;

  /** Each of these may be widened to any later one. */
  private static final List<String> INTEGERS = List.of("byte", "short", "integer", "long");

  /** Turns a value of one store into one of another. */
  interface Conversion {
    long apply(long value, ValueStore from, ValueStore into);
  }

  private ParquetTypes() {}

  static Types.PrimitiveBuilder<PrimitiveType> of(Field field, Type.Repetition repetition) {
    Function<PrimitiveTypeName, Types.PrimitiveBuilder<PrimitiveType>> stored =
        physical -> Types.primitive(physical, repetition);
    if (ColumnKind.named(field.type()) == ColumnKind.DECIMAL) {
      int digits = field.precision();
      return (digits > LONG_DIGITS
              ? stored
                  .apply(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                  .length(BigInteger.TEN.pow(digits).bitLength() / Byte.SIZE + 1)
              : stored.apply(
                  digits > INT_DIGITS ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32))
          .as(LogicalTypeAnnotation.decimalType(field.scale(), digits));
    }
    return switch (field.type()) {
      case "boolean" -> stored.apply(PrimitiveTypeName.BOOLEAN);
      case "byte" -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(8));
      case "short" -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(16));
      case "integer" -> stored.apply(PrimitiveTypeName.INT32);
      case "long" -> stored.apply(PrimitiveTypeName.INT64);
      case "float" -> stored.apply(PrimitiveTypeName.FLOAT);
      case "double" -> stored.apply(PrimitiveTypeName.DOUBLE);
      case "binary" -> stored.apply(PrimitiveTypeName.BINARY);
      case "string" ->
          stored.apply(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
      case "date" -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
      case "timestamp", "timestamp_ntz" ->
          stored
              .apply(PrimitiveTypeName.INT64)
              .as(
                  LogicalTypeAnnotation.timestampType(
                      field.type().equals("timestamp"), TimeUnit.MICROS));
      default -> throw new Declined("column %s has type %s".formatted(field.name(), field.type()));
    };
  }

  /**
   * What a reader does to a stored value to give the leaf's; empty for nothing.
   *
   * @throws Declined unless the file has the leaf's type, or one that Delta widens to it
   */
  static Optional<Conversion> between(PrimitiveType stored, FileSchema.Leaf leaf) {
    String from = nameOf(stored);
    String to = leaf.field().type();
    boolean isWhole = INTEGERS.contains(from);
    if (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time
        && time.getUnit() == TimeUnit.MILLIS
        && from.equals(to)) {
      return Optional.of((millis, source, target) -> Math.multiplyExact(millis, 1000));
    } else if (to.startsWith("decimal") && (isWhole || from.startsWith("decimal"))) {
      PrimitiveType wanted = leaf.descriptor().getPrimitiveType();
      Field had = Field.of("stored", isWhole ? "decimal(0,0)" : from);
      if (from.equals(to)
          && stored.getPrimitiveTypeName() == wanted.getPrimitiveTypeName()
          && stored.getTypeLength() == wanted.getTypeLength()) {
        return Optional.empty();
      } else if (had.scale() <= leaf.field().scale()
          && (isWhole
              ? leaf.field().traits().earlierTypes().contains(from)
              : had.precision() - had.scale() <= leaf.field().precision() - leaf.field().scale())) {
        return Optional.of(
            (value, source, target) -> target.add(new Value.Decimal(source.decimal(value))));
      }
    } else if (from.equals(to) || (isWhole && INTEGERS.indexOf(from) < INTEGERS.indexOf(to))) {
      return Optional.empty();
    } else if (to.equals("double") && from.equals("float")) {
      return Optional.of(
          (bits, source, target) -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) bits)));
    } else if (to.equals("double") && isWhole && !from.equals("long")) {
      return Optional.of((whole, source, target) -> Double.doubleToRawLongBits((double) whole));
    } else if (to.equals("timestamp_ntz") && from.equals("date")) {
      return Optional.of((days, source, target) -> Math.multiplyExact(days, MICROS_PER_DAY));
    }
    throw new Declined("a file holds column %s as %s".formatted(leaf.column().name(), from));
  }

  /** Delta's name, or Parquet's for a type that Delta lacks. */
  private static String nameOf(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (logical == null) {
      return switch (type.getPrimitiveTypeName()) {
        case INT32 -> "integer";
        case INT64 -> "long";
        case INT96 -> "timestamp";
        case FIXED_LEN_BYTE_ARRAY -> "binary";
        default -> type.getPrimitiveTypeName().name().toLowerCase(Locale.ROOT);
      };
    } else if (logical instanceof IntLogicalTypeAnnotation integer && integer.isSigned()) {
      return INTEGERS.get(Integer.numberOfTrailingZeros(integer.getBitWidth() / Byte.SIZE));
    } else if (logical instanceof TimestampLogicalTypeAnnotation time
        && time.getUnit() != TimeUnit.NANOS) {
      return time.isAdjustedToUTC() ? "timestamp" : "timestamp_ntz";
    }
    // STRING, DATE and DECIMAL(9,2) differ from Delta's names only by case.
    return logical.toString().toLowerCase(Locale.ROOT);
  }
}
