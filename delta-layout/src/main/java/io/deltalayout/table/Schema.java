package io.deltalayout.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltalayout.LayoutException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table's leaf columns in schema order, partition columns included. */
public record Schema(List<TableColumn> columns) implements Serializable {
  private static final ObjectMapper JSON = new ObjectMapper();

  public Schema {
    columns = List.copyOf(columns);
  }

  /** Reads the {@code schemaString} of a Delta metadata action. */
  public static Schema parse(String schemaJson, boolean columnMapping) {
    try {
      List<TableColumn> leaves = new ArrayList<>();
      collectLeaves(JSON.readTree(schemaJson), List.of(), List.of(), columnMapping, leaves);
      return new Schema(leaves);
    } catch (JsonProcessingException e) {
      throw new LayoutException("The table's schema is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  private static void collectLeaves(
      JsonNode struct,
      List<String> parent,
      List<String> physicalParent,
      boolean columnMapping,
      List<TableColumn> leaves) {
    for (JsonNode field : struct.path("fields")) {
      String name = field.path("name").asText();
      JsonNode mapped = field.path("metadata").path("delta.columnMapping.physicalName");
      List<String> path = append(parent, name);
      List<String> physical = append(physicalParent, columnMapping ? mapped.asText(name) : name);
      JsonNode type = field.path("type");
      if (type.path("type").asText().equals("struct")) {
        collectLeaves(type, path, physical, columnMapping, leaves);
      } else {
        leaves.add(new TableColumn(path, physical, ColumnKind.named(type.asText())));
      }
    }
  }

  private static List<String> append(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }

  /** Ignores letter case, as Delta does. */
  public Optional<TableColumn> find(List<String> path) {
    return columns.stream().filter(column -> sameNames(column.path(), path)).findFirst();
  }

  public Optional<TableColumn> find(String topLevelName) {
    return find(List.of(topLevelName));
  }

  private static boolean sameNames(List<String> left, List<String> right) {
    return left.size() == right.size()
        && IntStream.range(0, left.size())
            .allMatch(i -> left.get(i).equalsIgnoreCase(right.get(i)));
  }
}
