package io.deltalayout.parquet;

import io.deltalayout.table.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** The schema of an old file, in which it finds today's columns as Delta's reader would. */
final class StoredSchema {
  /**
   * Where the entries of a leaf come from.
   *
   * @param index of the stored column among a row group's
   * @param levels for each definition level of that column, the leaf's
   * @param hasValues false if the leaf was added to a struct later. A neighbour then tells where
   *     that struct is NULL.
   * @param isVerbatim whether the column's bytes would read right under the table's names
   */
  record Origin(
      ColumnDescriptor column,
      int index,
      List<Integer> levels,
      boolean hasValues,
      Optional<ParquetTypes.Conversion> conversion,
      boolean isVerbatim) {}

  private final MessageType file;
  private final boolean readsById;
  private final Map<List<String>, Integer> indexes = new HashMap<>();
  private final IdentityHashMap<FileSchema.Leaf, Optional<Origin>> origins =
      new IdentityHashMap<>();

  StoredSchema(MessageType file, boolean readsById) {
    this.file = file;
    this.readsById = readsById;
    file.getPaths().forEach(path -> indexes.put(List.of(path), indexes.size()));
  }

  MessageType message() {
    return file;
  }

  /**
   * Empty if the file lacks the whole top-level column.
   *
   * @throws Declined if we cannot be sure what a reader makes of the file
   */
  Optional<Origin> origin(FileSchema.Leaf leaf) {
    return origins.computeIfAbsent(leaf, this::find);
  }

  private Optional<Origin> find(FileSchema.Leaf leaf) {
    List<String> path = new ArrayList<>();
    // For each of the leaf's definition levels from 1, the file's level that reaches it.
    List<Integer> reachedAt = new ArrayList<>();
    Type node = file;
    Field parent = Field.of("root", "struct");
    for (Field step : leaf.steps()) {
      GroupType group = groupOf(node, parent, leaf);
      if (parent.type().equals("array") || parent.type().equals("map")) {
        Type repeated = group.getType(0);
        path.add(repeated.getName());
        reachedAt.add(levelAt(path));
        boolean isItself = parent.type().equals("array") && isElement(repeated, group);
        node =
            isItself ? repeated : repeated.asGroupType().getType(parent.children().indexOf(step));
        if (!isItself) {
          path.add(single(node, leaf).getName());
        }
      } else {
        Optional<Type> found = child(group, step, leaf);
        if (found.isEmpty()) {
          return absent(leaf, parent, group, path, reachedAt);
        }
        node = single(found.get(), leaf);
        path.add(node.getName());
      }
      if (!FileSchema.isRequired(parent, step)) {
        reachedAt.add(levelAt(path));
      } else if (node.isRepetition(Type.Repetition.OPTIONAL)) {
        throw odd(leaf);
      }
      parent = step;
    }
    if (!node.isPrimitive()) {
      throw odd(leaf);
    }
    Optional<ParquetTypes.Conversion> conversion =
        ParquetTypes.between(node.asPrimitiveType(), leaf);
    boolean hasItsNames = path.equals(List.of(leaf.descriptor().getPath())) || !readsById;
    return Optional.of(
        origin(path, reachedAt, true, conversion, conversion.isEmpty() && hasItsNames));
  }

  private Optional<Origin> absent(
      FileSchema.Leaf leaf,
      Field parent,
      GroupType group,
      List<String> path,
      List<Integer> reachedAt) {
    if (!leaf.field().traits().valueIfAbsent().isEmpty()) {
      throw new Declined(
          "a file lacks column %s, which readers fill in".formatted(leaf.column().name()));
    } else if (path.isEmpty()) {
      return Optional.empty();
    }
    // Sparks differ on whether a struct is NULL if a file holds none of its fields.
    boolean holdsAnother =
        parent.children().stream().anyMatch(other -> child(group, other, leaf).isPresent());
    int depth = file.getMaxRepetitionLevel(path.toArray(String[]::new));
    List<String> neighbour =
        file.getColumns().stream()
            .filter(column -> holdsAnother && column.getMaxRepetitionLevel() == depth)
            .map(column -> List.of(column.getPath()))
            .filter(other -> Collections.indexOfSubList(other, path) == 0)
            .findFirst()
            .orElseThrow(() -> odd(leaf));
    return Optional.of(origin(neighbour, reachedAt, false, Optional.empty(), false));
  }

  private Origin origin(
      List<String> path,
      List<Integer> reachedAt,
      boolean hasValues,
      Optional<ParquetTypes.Conversion> conversion,
      boolean isVerbatim) {
    List<Integer> levels =
        IntStream.rangeClosed(0, levelAt(path))
            .mapToObj(level -> (int) reachedAt.stream().filter(needed -> needed <= level).count())
            .toList();
    ColumnDescriptor column = file.getColumnDescription(path.toArray(String[]::new));
    int index = Objects.requireNonNull(indexes.get(path));
    return new Origin(column, index, levels, hasValues, conversion, isVerbatim);
  }

  private int levelAt(List<String> path) {
    return file.getMaxDefinitionLevel(path.toArray(String[]::new));
  }

  private Optional<Type> child(GroupType group, Field field, FileSchema.Leaf leaf) {
    Integer id = readsById ? field.id() : null;
    Predicate<Type> isIt =
        id == null
            ? stored -> stored.getName().equalsIgnoreCase(field.physicalName())
            : stored -> new Type.ID(id).equals(stored.getId());
    List<Type> matches = group.getFields().stream().filter(isIt).toList();
    // Whether a reader minds letter case, or a lack of ids, is a setting of its own.
    boolean isInDoubt =
        id == null
            ? matches.stream().anyMatch(stored -> !stored.getName().equals(field.physicalName()))
            : group.getFields().stream().allMatch(stored -> stored.getId() == null);
    if (isInDoubt || matches.size() > 1) {
      throw odd(leaf);
    }
    return matches.stream().findAny();
  }

  private static GroupType groupOf(Type node, Field field, FileSchema.Leaf leaf) {
    if (node.isPrimitive()) {
      throw odd(leaf);
    }
    GroupType group = node.asGroupType();
    boolean isList = group.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
    boolean repeats =
        group.getFieldCount() == 1 && group.getType(0).isRepetition(Type.Repetition.REPEATED);
    boolean fits =
        switch (field.type()) {
          case "array" -> isList && repeats;
          case "map" ->
              !isList
                  && repeats
                  && group.getType(0) instanceof GroupType entry
                  && entry.getFieldCount() == 2;
          case "variant" ->
              group.getFieldCount() == 2
                  && group.containsField("value")
                  && group.containsField("metadata");
          default -> group.getLogicalTypeAnnotation() == null;
        };
    if (!fits) {
      throw group.containsField("typed_value")
          ? new Declined("a file holds shredded variants")
          : odd(leaf);
    }
    return group;
  }

  /**
   * The old spellings of a list, in which the repeated field is the element, as Parquet's format
   * names them.
   */
  private static boolean isElement(Type repeated, GroupType list) {
    return repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() > 1
        || Set.of("array", list.getName() + "_tuple").contains(repeated.getName());
  }

  private static Type single(Type node, FileSchema.Leaf leaf) {
    if (node.isRepetition(Type.Repetition.REPEATED)) {
      throw odd(leaf);
    }
    return node;
  }

  private static Declined odd(FileSchema.Leaf leaf) {
    return new Declined(
        "a file holds column %s in a form that readers may differ on"
            .formatted(leaf.column().name()));
  }
}
