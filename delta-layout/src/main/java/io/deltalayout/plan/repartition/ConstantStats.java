package io.deltalayout.plan.repartition;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import java.math.BigDecimal;
import java.util.List;

/** Gives a file statistics for columns that were partition columns, so that filters still skip. */
public final class ConstantStats {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private ConstantStats() {}

  /**
   * Returns the file's statistics with those of the columns added.
   *
   * @param columns of {@code partitioning}, which the file's partition belongs to
   * @param rows all that the file holds, deleted ones too
   */
  public static String add(
      DataFile file, PartitionScheme partitioning, List<TableColumn> columns, long rows) {
    ObjectNode stats = parse(file.statsJson().orElse("{}")).put("numRecords", rows);
    for (TableColumn column : columns) {
      String name = column.physicalPath().get(0);
      String value = file.partition().values().get(partitioning.columns().indexOf(column));
      stats.withObjectProperty("nullCount").put(name, value == null ? rows : 0);
      for (String bound : List.of("minValues", "maxValues")) {
        ObjectNode values = stats.withObjectProperty(bound);
        if (value == null || column.type() == ColumnKind.BOOLEAN) {
          values.remove(name);
        } else if (column.type() == ColumnKind.INTEGER || column.type() == ColumnKind.DECIMAL) {
          values.put(name, new BigDecimal(value));
        } else {
          values.put(name, value);
        }
      }
    }
    return stats.toString();
  }

  private static ObjectNode parse(String json) {
    try {
      return JSON.readTree(json) instanceof ObjectNode stats ? stats : JSON.createObjectNode();
    } catch (JsonProcessingException damaged) {
      return JSON.createObjectNode();
    }
  }
}
