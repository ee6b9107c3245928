package io.deltalayout.parquet;

import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.Schema;
import java.io.Serializable;

/**
 * How a table's data files are written.
 *
 * @param codec by Parquet's name, such as {@code SNAPPY}
 */
public record FileRecipe(Schema schema, StatsFormat stats, String codec) implements Serializable {}
