package io.deltalayout.plan;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What planners ask of a Parquet file's footer.
 *
 * @param schemaJson the columns that the file holds, as a Spark struct type
 * @param rows includes rows that a deletion vector hides
 * @param codecs by Parquet's names
 * @param constants of the top-level columns that were asked about, those that have one value in
 *     every row
 */
public record Footer(
    String schemaJson, long rows, Set<String> codecs, Map<String, Constant> constants)
    implements Serializable {
  /**
   * A column's only value.
   *
   * @param id the column's field id
   */
  public record Constant(@Nullable Integer id, @Nullable String value) implements Serializable {}
}
