package io.deltalayout.parquet;

import io.deltalayout.table.Field;
import io.deltalayout.table.TableColumn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/**
 * The Parquet schema that Delta's writer gives some fields, but with timestamps as INT64, which
 * readers skip by.
 */
record FileSchema(MessageType message, List<Leaf> leaves) {
  /**
   * A Parquet column.
   *
   * @param steps the fields from a top-level one down to it
   * @param column the table's column that it is, or is part of
   * @param presentLevel the definition level from which {@code column} is not NULL
   */
  record Leaf(
      ColumnDescriptor descriptor, List<Field> steps, TableColumn column, int presentLevel) {
    Field top() {
      return steps.get(0);
    }

    Field field() {
      return steps.get(steps.size() - 1);
    }
  }

  /** Throws {@link Declined} for a type that we do not encode. */
  static FileSchema of(List<Field> fields, boolean annotatesVariants) {
    List<Type> types = fields.stream().map(field -> type(field, false, annotatesVariants)).toList();
    MessageType message = new MessageType("spark_schema", types);
    Iterator<ColumnDescriptor> descriptors = message.getColumns().iterator();
    List<Leaf> leaves = new ArrayList<>();
    for (Field top : fields) {
      Map<List<String>, TableColumn> columns =
          top.columns().collect(Collectors.toMap(TableColumn::path, column -> column));
      for (List<Field> steps : pathsUnder(top).toList()) {
        TableColumn column =
            steps.stream()
                .flatMap(step -> Stream.ofNullable(columns.get(step.path())))
                .findFirst()
                .orElseThrow();
        ColumnDescriptor descriptor = descriptors.next();
        if (descriptor.getMaxDefinitionLevel() > Byte.MAX_VALUE) {
          throw new Declined("column %s is nested too deeply".formatted(top.name()));
        }
        leaves.add(new Leaf(descriptor, steps, column, column.path().size()));
      }
    }
    return new FileSchema(message, leaves);
  }

  Leaf leafOf(TableColumn column) {
    return leaves.stream().filter(leaf -> leaf.column.equals(column)).findFirst().orElseThrow();
  }

  /** With the two parts in which a variant is stored. */
  static List<Field> partsOf(Field field) {
    return field.type().equals("variant")
        ? List.of(Field.of("value", "binary"), Field.of("metadata", "binary"))
        : field.children();
  }

  /** A map's keys and a variant's parts are never NULL. */
  static boolean isRequired(Field parent, Field child) {
    return parent.type().equals("variant")
        || (parent.type().equals("map") && child.physicalName().equals("key"));
  }

  private static Stream<List<Field>> pathsUnder(Field field) {
    return partsOf(field).isEmpty()
        ? Stream.of(List.of(field))
        : partsOf(field).stream()
            .flatMap(FileSchema::pathsUnder)
            .map(rest -> Stream.concat(Stream.of(field), rest.stream()).toList());
  }

  private static Type type(Field field, boolean isRequired, boolean annotatesVariants) {
    Type[] parts =
        partsOf(field).stream()
            .map(part -> type(part, isRequired(field, part), annotatesVariants))
            .toArray(Type[]::new);
    Type.Repetition repetition = isRequired ? Type.Repetition.REQUIRED : Type.Repetition.OPTIONAL;
    var group = Types.buildGroup(repetition);
    var repeated = Types.repeatedGroup().addFields(parts);
    var builder =
        switch (parts.length == 0 ? "primitive" : field.type()) {
          case "struct" -> group.addFields(parts);
          case "array" ->
              group.as(LogicalTypeAnnotation.listType()).addField(repeated.named("list"));
          case "map" ->
              group.as(LogicalTypeAnnotation.mapType()).addField(repeated.named("key_value"));
          case "variant" ->
              group
                  .as(annotatesVariants ? LogicalTypeAnnotation.variantType((byte) 1) : null)
                  .addFields(parts);
          default -> ParquetTypes.of(field, repetition);
        };
    Type type = builder.named(field.physicalName());
    return field.id() == null ? type : type.withId(field.id());
  }
}
