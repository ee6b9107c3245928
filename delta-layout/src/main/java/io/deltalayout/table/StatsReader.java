package io.deltalayout.table;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads chosen columns from Delta's statistics JSON. What is absent or unreadable is unknown. */
public final class StatsReader {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private final List<TableColumn> columns;
  private final Node root = new Node();

  public StatsReader(List<TableColumn> columns) {
    this.columns = List.copyOf(columns);
    for (int i = 0; i < columns.size(); i++) {
      Node field = root;
      for (String name : columns.get(i).physicalPath()) {
        field = field.children.computeIfAbsent(name, unused -> new Node());
      }
      field.positions.add(i);
    }
  }

  /** The file's row count alone, deleted rows included. */
  public static OptionalLong rows(DataFile file) {
    return new StatsReader(List.of()).read(file).rows();
  }

  public FileStats read(DataFile file) {
    return read(file.statsJson().orElse("{}"));
  }

  public FileStats read(String json) {
    OptionalLong rows = OptionalLong.empty();
    @Nullable Value[] min = new Value[columns.size()];
    @Nullable Value[] max = new Value[columns.size()];
    @Nullable Value[] nulls = new Value[columns.size()];
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        JsonToken token = parser.nextToken();
        if (key.equals("numRecords") && token == JsonToken.VALUE_NUMBER_INT) {
          rows = OptionalLong.of(parser.getLongValue());
          if (columns.isEmpty()) {
            break;
          }
        }
        switch (key) {
          case "minValues" -> readField(parser, root, min, false);
          case "maxValues" -> readField(parser, root, max, false);
          case "nullCount" -> readField(parser, root, nulls, true);
          default -> parser.skipChildren();
        }
      }
    } catch (IOException damaged) {
      // Delta too reads a file whose statistics it cannot parse as one that has none.
      return read("{}");
    }
    List<LoggedStats> stats = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      OptionalLong nullCount =
          nulls[i] instanceof Value.Whole count
              ? OptionalLong.of(count.value())
              : OptionalLong.empty();
      stats.add(
          new LoggedStats(Optional.ofNullable(min[i]), Optional.ofNullable(max[i]), nullCount));
    }
    return new FileStats(rows, stats);
  }

  private void readField(JsonParser parser, Node field, @Nullable Value[] into, boolean counts)
      throws IOException {
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        parser.nextToken();
        Node child = field.children.get(key);
        if (child == null) {
          parser.skipChildren();
        } else {
          readField(parser, child, into, counts);
        }
      }
    } else if (parser.currentToken() == JsonToken.START_ARRAY) {
      parser.skipChildren();
    } else if (parser.currentToken() != JsonToken.VALUE_NULL) {
      for (int position : field.positions) {
        ColumnKind type = counts ? ColumnKind.INTEGER : columns.get(position).type();
        into[position] = Value.parse(parser.getText(), type).orElse(null);
      }
    }
  }

  private static final class Node {
    final Map<String, Node> children = new HashMap<>();
    final List<Integer> positions = new ArrayList<>();
  }
}
