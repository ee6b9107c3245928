package io.deltalayout.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltalayout.LayoutException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one model of a schema, be it a table's or a data file's.
 *
 * @param fields the top-level ones, partition columns included
 * @param columns the leaves that statistics and statements name, in schema order
 */
public record Schema(List<Field> fields, List<TableColumn> columns) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> FILLING_KEYS =
      List.of("CURRENT_DEFAULT", "delta.generationExpression", "delta.identity.start");

  /** Reads a struct type in the JSON form of Spark and Delta. */
  public static Schema parse(String schemaJson, boolean columnMapping) {
    try {
      List<Field> fields =
          new Parser(List.of(), List.of(), Field.Traits.NONE, columnMapping)
              .fields(JSON.readTree(schemaJson));
      return new Schema(fields, fields.stream().flatMap(Field::columns).toList());
    } catch (JsonProcessingException e) {
      throw new LayoutException("The table's schema is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  /** Ignores letter case, as Delta does. */
  public Optional<TableColumn> find(List<String> path) {
    return columns.stream().filter(column -> sameNames(column.path(), path)).findFirst();
  }

  public Optional<TableColumn> find(String topLevelName) {
    return find(List.of(topLevelName));
  }

  /** The field of one of {@link #columns}. */
  public Field fieldOf(TableColumn column) {
    return fieldAt(fields, column.path());
  }

  private static Field fieldAt(List<Field> level, List<String> path) {
    Field next =
        level.stream()
            .filter(field -> field.path().equals(path.subList(0, field.path().size())))
            .findFirst()
            .orElseThrow();
    return next.path().equals(path) ? next : fieldAt(next.children(), path);
  }

  public List<Field> primitives() {
    return fields.stream().flatMap(Field::primitives).toList();
  }

  private static boolean sameNames(List<String> left, List<String> right) {
    return left.size() == right.size()
        && IntStream.range(0, left.size())
            .allMatch(i -> left.get(i).equalsIgnoreCase(right.get(i)));
  }

  /** Stands at one place in the JSON. */
  private record Parser(
      List<String> path, List<String> physicalPath, Field.Traits traits, boolean columnMapping) {
    List<Field> fields(JsonNode struct) {
      return struct.path("fields").valueStream().map(this::field).toList();
    }

    private Field field(JsonNode field) {
      String name = field.path("name").asText();
      JsonNode metadata = field.path("metadata");
      JsonNode id = metadata.path("delta.columnMapping.id");
      Field.Traits own =
          new Field.Traits(
              traits.ids() + "/" + id.asText() + metadata.path("delta.columnMapping.nested.ids"),
              traits.declared()
                  + metadata.path("__CHAR_VARCHAR_TYPE_STRING").asText()
                  + metadata.path("__COLLATIONS"),
              Set.of(),
              traits.isFilledOnWrite() || FILLING_KEYS.stream().anyMatch(metadata::has),
              metadata.path("EXISTS_DEFAULT").asText(traits.valueIfAbsent()));
      String stored = metadata.path("delta.columnMapping.physicalName").asText(name);
      return into(name, columnMapping ? stored : name, own)
          .node(field.path("type"), columnMapping && id.isNumber() ? id.asInt() : null, field, "");
    }

    private Parser into(String name, String physicalName, Field.Traits own) {
      return new Parser(append(path, name), append(physicalPath, physicalName), own, columnMapping);
    }

    /**
     * @param steps how far into its field's arrays and maps the type lies, as {@code
     *     delta.typeChanges} spells it
     */
    private Field node(JsonNode type, @Nullable Integer id, JsonNode field, String steps) {
      String name = type.path("type").asText(type.asText());
      if (name.equals(Field.USER_DEFINED)) {
        return new Parser(path, physicalPath, with(name, Set.of()), columnMapping)
            .node(type.path("sqlType"), id, field, steps);
      }
      String prefix = steps.isEmpty() ? "" : steps + ".";
      Function<String, Field> inner =
          step ->
              into(step, step, traits).node(type.path(step + "Type"), null, field, prefix + step);
      List<Field> children =
          switch (name) {
            case "array" -> List.of(inner.apply("element"));
            case "map" -> List.of(inner.apply("key"), inner.apply("value"));
            default -> fields(type);
          };
      Set<String> earlierTypes = new HashSet<>();
      for (JsonNode change : field.path("metadata").path("delta.typeChanges")) {
        if (change.path("fieldPath").asText().equals(steps)) {
          earlierTypes.add(change.path("fromType").asText());
        }
      }
      boolean isNullable = field.path("nullable").asBoolean(true);
      return new Field(path, physicalPath, name, children, id, isNullable, with("", earlierTypes));
    }

    private Field.Traits with(String declared, Set<String> earlierTypes) {
      return new Field.Traits(
          traits.ids(),
          traits.declared() + declared,
          earlierTypes,
          traits.isFilledOnWrite(),
          traits.valueIfAbsent());
    }

    private static List<String> append(List<String> path, String name) {
      return Stream.concat(path.stream(), Stream.of(name)).toList();
    }
  }
}
