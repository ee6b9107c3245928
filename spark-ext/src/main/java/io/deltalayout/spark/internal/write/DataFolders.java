package io.deltalayout.spark.internal.write;

import static org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils.getPartitionPathString;

import io.deltalayout.spark.internal.delta.LayoutTransaction;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Names new data files, in the folders where Delta's writer would put them.
 *
 * @param randomPrefix how many random characters name a folder; 0 where partition values do
 */
public record DataFolders(URI root, List<String> partitionColumns, int randomPrefix)
    implements Serializable {
  public static DataFolders of(LayoutTransaction txn) {
    Metadata table = txn.metadata();
    boolean isRandom =
        table.columnMappingMode() != NoMapping$.MODULE$
            || (Boolean) DeltaConfigs.RANDOMIZE_FILE_PREFIXES().fromMetaData(table);
    return new DataFolders(
        txn.deltaLog().dataPath().toUri(),
        List.of(table.physicalPartitionSchema().fieldNames()),
        isRandom ? (Integer) DeltaConfigs.RANDOM_PREFIX_LENGTH().fromMetaData(table) : 0);
  }

  /**
   * An unused path, as the log spells it. Call it in a task's attempt, so that a retried or
   * speculative one never writes to a used name.
   *
   * @param kind what precedes {@code .parquet}
   */
  String newFile(List<@Nullable String> partitionValues, String kind) {
    StringBuilder folder = new StringBuilder();
    if (randomPrefix > 0) {
      folder.append(Utils.getRandomPrefix(randomPrefix)).append('/');
    }
    for (int i = 0; randomPrefix == 0 && i < partitionColumns.size(); i++) {
      folder.append(getPartitionPathString(partitionColumns.get(i), partitionValues.get(i)) + "/");
    }
    String name = "part-00000-%s.c000%s.parquet".formatted(UUID.randomUUID(), kind);
    return new Path(folder + name).toUri().toString();
  }
}
