package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.delta.StoredColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * How a source's columns differ from a target's, matched by name at every depth.
 *
 * @param extra what only the source has
 * @param missing what only the target has
 * @param retyped what has another type in the target
 */
record SchemaDifference(List<Field> extra, List<Field> missing, List<Field> retyped) {
  record Field(List<String> path, StructField definition) {
    @Override
    public String toString() {
      return String.join(".", path);
    }
  }

  static SchemaDifference between(StructType source, StructType target) {
    SchemaDifference found =
        new SchemaDifference(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    found.compareFields(List.of(), source, target);
    return found;
  }

  private void compareFields(List<String> parent, StructType source, StructType target) {
    for (StructField had : source.fields()) {
      Field field = field(parent, had);
      StoredColumns.field(target, had.name())
          .ifPresentOrElse(
              wanted -> compare(field, had.dataType(), wanted.dataType()), () -> extra.add(field));
    }
    Arrays.stream(target.fields())
        .filter(wanted -> StoredColumns.field(source, wanted.name()).isEmpty())
        .forEach(wanted -> missing.add(field(parent, wanted)));
  }

  private void compare(Field field, DataType source, DataType target) {
    if (source instanceof StructType had && target instanceof StructType wanted) {
      compareFields(field.path(), had, wanted);
    } else if (source instanceof ArrayType had && target instanceof ArrayType wanted) {
      compare(field, had.elementType(), wanted.elementType());
    } else if (source instanceof MapType had && target instanceof MapType wanted) {
      compare(field, had.keyType(), wanted.keyType());
      compare(field, had.valueType(), wanted.valueType());
    } else if (!source.equals(target)) {
      retyped.add(field);
    }
  }

  private static Field field(List<String> parent, StructField field) {
    return new Field(Stream.concat(parent.stream(), Stream.of(field.name())).toList(), field);
  }

  /**
   * The target's schema with the source's extra columns at the end, as plain nullable ones.
   *
   * @param dropsMissing whether what only the target has goes
   */
  static StructType merged(StructType source, StructType target, boolean dropsMissing) {
    List<StructField> fields = new ArrayList<>();
    for (StructField kept : target.fields()) {
      Optional<StructField> had = StoredColumns.field(source, kept.name());
      if (had.isPresent() || !dropsMissing) {
        DataType type =
            had.map(field -> merged(field.dataType(), kept.dataType(), dropsMissing))
                .orElse(kept.dataType());
        fields.add(new StructField(kept.name(), type, kept.nullable(), kept.metadata()));
      }
    }
    for (StructField had : source.fields()) {
      if (StoredColumns.field(target, had.name()).isEmpty()) {
        // SQL's spelling of a type leaves out the source's physical names and ids.
        DataType plain = DataType.fromDDL(had.dataType().asNullable().sql());
        fields.add(DataTypes.createStructField(had.name(), plain, true));
      }
    }
    return DataTypes.createStructType(fields);
  }

  private static DataType merged(DataType source, DataType target, boolean dropsMissing) {
    if (source instanceof StructType had && target instanceof StructType kept) {
      return merged(had, kept, dropsMissing);
    }
    if (source instanceof ArrayType had && target instanceof ArrayType kept) {
      return new ArrayType(
          merged(had.elementType(), kept.elementType(), dropsMissing), kept.containsNull());
    }
    if (source instanceof MapType had && target instanceof MapType kept) {
      return new MapType(
          merged(had.keyType(), kept.keyType(), dropsMissing),
          merged(had.valueType(), kept.valueType(), dropsMissing),
          kept.valueContainsNull());
    }
    return target;
  }
}
