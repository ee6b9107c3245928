package io.deltalayout.plan.copy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * A primitive value of a schema, with all that decides how a reader finds and decodes it. Paths go
 * on through arrays and maps, by the steps {@code element}, {@code key} and {@code value}.
 *
 * @param path in lower case, since columns are matched without regard to it
 * @param fieldIds the Parquet field ids along the path
 * @param type with the length or collation that was declared for it
 * @param earlierTypes what the field was before it was widened
 * @param filledOnWrite whether an insert that leaves the column out computes a value for it
 * @param valueIfAbsent the SQL of what a file that lacks the column reads as; empty for NULL
 */
record StoredField(
    List<String> path,
    List<String> physicalPath,
    List<String> fieldIds,
    String type,
    Set<String> earlierTypes,
    boolean filledOnWrite,
    String valueIfAbsent) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> FILLING_KEYS =
      List.of("CURRENT_DEFAULT", "delta.generationExpression", "delta.identity.start");

  /** Reads a struct type in the JSON form of Spark and Delta. */
  static List<StoredField> leavesOf(String schemaJson, boolean columnMapping) {
    try {
      StoredField root = new StoredField(List.of(), List.of(), List.of(), "", Set.of(), false, "");
      return root.fieldLeaves(JSON.readTree(schemaJson), columnMapping).toList();
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("Not a schema: " + schemaJson, e);
    }
  }

  String name() {
    return String.join(".", path);
  }

  private Stream<StoredField> fieldLeaves(JsonNode struct, boolean columnMapping) {
    return elements(struct.path("fields"))
        .flatMap(
            field ->
                child(field, columnMapping)
                    .leaves(field.path("type"), field.path("metadata"), List.of(), columnMapping));
  }

  private StoredField child(JsonNode field, boolean columnMapping) {
    String name = field.path("name").asText();
    JsonNode metadata = field.path("metadata");
    String physicalName = metadata.path("delta.columnMapping.physicalName").asText(name);
    return new StoredField(
        append(path, name.toLowerCase(Locale.ROOT)),
        append(physicalPath, columnMapping ? physicalName : name),
        append(
            fieldIds,
            metadata.path("delta.columnMapping.id").asText()
                + metadata.path("delta.columnMapping.nested.ids")),
        type + metadata.path("__CHAR_VARCHAR_TYPE_STRING").asText() + metadata.path("__COLLATIONS"),
        Set.of(),
        filledOnWrite || FILLING_KEYS.stream().anyMatch(metadata::has),
        metadata.path("EXISTS_DEFAULT").asText(valueIfAbsent));
  }

  /**
   * @param steps how far into this field's arrays and maps {@code type} lies
   */
  private Stream<StoredField> leaves(
      JsonNode type, JsonNode metadata, List<String> steps, boolean columnMapping) {
    Function<String, Stream<StoredField>> into =
        step -> leaves(type.path(step + "Type"), metadata, append(steps, step), columnMapping);
    return switch (type.path("type").asText()) {
      case "array" -> into.apply("element");
      case "map" -> Stream.of("key", "value").flatMap(into);
      case "struct" -> at(steps, this.type, Set.of()).fieldLeaves(type, columnMapping);
      case "udt" -> leaves(type.path("sqlType"), metadata, steps, columnMapping);
      default -> {
        String name = type.asText();
        String declared = name.equals("string") ? (name + " " + this.type).strip() : name;
        yield Stream.of(at(steps, declared, earlierTypes(metadata, steps)));
      }
    };
  }

  private StoredField at(List<String> steps, String type, Set<String> earlierTypes) {
    return new StoredField(
        Stream.concat(path.stream(), steps.stream()).toList(),
        Stream.concat(physicalPath.stream(), steps.stream()).toList(),
        fieldIds,
        type,
        earlierTypes,
        filledOnWrite,
        valueIfAbsent);
  }

  private static Set<String> earlierTypes(JsonNode metadata, List<String> steps) {
    return elements(metadata.path("delta.typeChanges"))
        .filter(change -> change.path("fieldPath").asText().equals(String.join(".", steps)))
        .map(change -> change.path("fromType").asText())
        .collect(Collectors.toUnmodifiableSet());
  }

  private static Stream<JsonNode> elements(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false);
  }

  private static List<String> append(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
