package io.deltalayout.parquet;

import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/**
 * The schema of some data files, matched to their table's.
 *
 * @param rewritten the files' own, but with INT96 timestamps as INT64: only those have statistics
 *     that readers skip by
 */
record FileSchema(MessageType rewritten, List<Leaf> leaves) {
  /**
   * A Parquet column.
   *
   * @param column the table's column that it is, or is part of if that is an array or a map
   * @param presentLevel the definition level from which {@code column} is not NULL
   */
  record Leaf(int index, ColumnDescriptor descriptor, TableColumn column, int presentLevel) {}

  /** Empty if a file holds a column that the table lacks, or holds one as another type. */
  static Optional<FileSchema> match(MessageType file, Schema table) {
    Map<List<String>, TableColumn> columns =
        table.columns().stream()
            .collect(Collectors.toMap(TableColumn::physicalPath, column -> column));
    MessageType schema = new MessageType(file.getName(), converted(file, List.of(), columns));
    List<Leaf> leaves = new ArrayList<>();
    for (ColumnDescriptor descriptor : schema.getColumns()) {
      List<String> path = List.of(descriptor.getPath());
      Optional<TableColumn> column =
          IntStream.rangeClosed(1, path.size())
              .mapToObj(length -> columns.get(path.subList(0, length)))
              .filter(Objects::nonNull)
              .findFirst();
      if (column.isEmpty() || !holds(descriptor, column.get())) {
        return Optional.empty();
      }
      String[] own = column.get().physicalPath().toArray(String[]::new);
      leaves.add(
          new Leaf(leaves.size(), descriptor, column.get(), schema.getMaxDefinitionLevel(own)));
    }
    return leaves.isEmpty() ? Optional.empty() : Optional.of(new FileSchema(schema, leaves));
  }

  /** To compare schemas by: Parquet gives equal variant types different hash codes. */
  static String text(MessageType schema) {
    return schema.getFields().toString();
  }

  /** Empty for a column that was added after the files were written. */
  Optional<Leaf> leafOf(TableColumn column) {
    return leaves.stream().filter(leaf -> leaf.column.equals(column)).findFirst();
  }

  private static List<Type> converted(
      GroupType group, List<String> parent, Map<List<String>, TableColumn> columns) {
    List<Type> fields = new ArrayList<>();
    for (Type field : group.getFields()) {
      List<String> path = Stream.concat(parent.stream(), Stream.of(field.getName())).toList();
      TableColumn column = columns.get(path);
      if (!field.isPrimitive()) {
        GroupType struct = field.asGroupType();
        fields.add(
            column == null ? struct.withNewFields(converted(struct, path, columns)) : struct);
      } else if (field.asPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96
          && column != null
          && column.type() == ColumnKind.TIMESTAMP) {
        PrimitiveType micros =
            Types.primitive(PrimitiveTypeName.INT64, field.getRepetition())
                .as(
                    LogicalTypeAnnotation.timestampType(
                        true, LogicalTypeAnnotation.TimeUnit.MICROS))
                .named(field.getName());
        fields.add(field.getId() == null ? micros : micros.withId(field.getId().intValue()));
      } else {
        fields.add(field);
      }
    }
    return fields;
  }

  private static boolean holds(ColumnDescriptor descriptor, TableColumn column) {
    Optional<ColumnKind> stored = typeOf(descriptor.getPrimitiveType());
    // A repeated field with no list around it is an old spelling, whose NULLs count differently.
    boolean nested = descriptor.getPath().length > column.physicalPath().size();
    return column.type() == ColumnKind.OTHER
        ? nested && stored.isPresent() && descriptor.getMaxDefinitionLevel() <= Byte.MAX_VALUE
        : !nested
            && descriptor.getMaxRepetitionLevel() == 0
            && stored.equals(Optional.of(column.type()));
  }

  /** Empty for the types whose order or unit is not the plain one, such as unsigned integers. */
  private static Optional<ColumnKind> typeOf(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (logical == null) {
      return Optional.of(
          switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> ColumnKind.BOOLEAN;
            case INT32, INT64 -> ColumnKind.INTEGER;
            case FLOAT -> ColumnKind.FLOAT;
            case DOUBLE -> ColumnKind.DOUBLE;
            case BINARY, FIXED_LEN_BYTE_ARRAY -> ColumnKind.BINARY;
            case INT96 -> ColumnKind.OTHER;
          });
    } else if (logical instanceof StringLogicalTypeAnnotation) {
      return Optional.of(ColumnKind.STRING);
    } else if (logical instanceof DecimalLogicalTypeAnnotation) {
      return Optional.of(ColumnKind.DECIMAL);
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return Optional.of(ColumnKind.DATE);
    } else if (logical instanceof IntLogicalTypeAnnotation integer && integer.isSigned()) {
      return Optional.of(ColumnKind.INTEGER);
    } else if (logical instanceof TimestampLogicalTypeAnnotation time
        && time.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS) {
      return Optional.of(time.isAdjustedToUTC() ? ColumnKind.TIMESTAMP : ColumnKind.TIMESTAMP_NTZ);
    }
    return Optional.empty();
  }
}
