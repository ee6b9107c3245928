package io.deltalayout.table;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node of a schema, with all that decides how a reader finds and decodes it. Paths go on through
 * arrays and maps, by the steps {@code element}, {@code key} and {@code value}.
 *
 * @param physicalPath the names in data files, statistics and partition values
 * @param type by Delta's name, such as {@code long}, {@code decimal(9,2)} or {@code array}
 * @param id the Parquet field id that column mapping gave it
 */
public record Field(
    List<String> path,
    List<String> physicalPath,
    String type,
    List<Field> children,
    @Nullable Integer id,
    boolean isNullable,
    Traits traits)
    implements Serializable {
  /**
   * What the metadata of a field, and of those above it, says of its values.
   *
   * @param ids all the field ids along the path
   * @param declared a string's length or collation, or that a class of the user's wraps the type
   * @param earlierTypes what the field was before it was widened
   * @param isFilledOnWrite whether an insert that leaves the column out computes a value for it
   * @param valueIfAbsent the SQL of what a file that lacks the column reads as; empty for NULL
   */
  public record Traits(
      String ids,
      String declared,
      Set<String> earlierTypes,
      boolean isFilledOnWrite,
      String valueIfAbsent)
      implements Serializable {
    static final Traits NONE = new Traits("", "", Set.of(), false, "");
  }

  static final String USER_DEFINED = "udt";

  /** A top-level field that no table's schema lists. */
  public static Field of(String name, String type) {
    return new Field(List.of(name), List.of(name), type, List.of(), null, true, Traits.NONE);
  }

  /** For people to read. */
  public String name() {
    return String.join(".", path);
  }

  public String physicalName() {
    return physicalPath.get(physicalPath.size() - 1);
  }

  /** Of a decimal. */
  public int precision() {
    return Integer.parseInt(type.substring(type.indexOf('(') + 1, type.indexOf(',')).strip());
  }

  public int scale() {
    return Integer.parseInt(type.substring(type.indexOf(',') + 1, type.indexOf(')')).strip());
  }

  /** To match fields by, as Delta ignores letter case. */
  public List<String> foldedPath() {
    return path.stream().map(step -> step.toLowerCase(Locale.ROOT)).toList();
  }

  /** The fields at and under this one that have no children. */
  public Stream<Field> primitives() {
    return children.isEmpty() ? Stream.of(this) : children.stream().flatMap(Field::primitives);
  }

  /** The fields at and under this one that statistics describe: all but structs. */
  public Stream<TableColumn> columns() {
    boolean isOpaque = traits.declared.contains(USER_DEFINED);
    return type.equals("struct") && !isOpaque
        ? children.stream().flatMap(Field::columns)
        : Stream.of(
            new TableColumn(
                path, physicalPath, isOpaque ? ColumnKind.OTHER : ColumnKind.named(type)));
  }
}
