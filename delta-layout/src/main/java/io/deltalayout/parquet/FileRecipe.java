package io.deltalayout.parquet;

import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.Field;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a table's new data files are written.
 *
 * @param fields their columns, in order
 * @param readsById whether readers find those in a file by field id, and not by name
 * @param codec by Parquet's name, such as {@code SNAPPY}
 */
public record FileRecipe(
    List<Field> fields,
    boolean readsById,
    boolean annotatesVariants,
    StatsFormat stats,
    String codec,
    Map<String, String> footer)
    implements Serializable {
  /** Why we cannot encode these columns. */
  public static Optional<String> obstacle(List<Field> fields) {
    try {
      FileSchema unused = FileSchema.of(fields, false);
      return Optional.empty();
    } catch (Declined unknownType) {
      return Optional.ofNullable(unknownType.getMessage());
    }
  }
}
