package io.deltalayout.spark.ops.upkeep;

import io.deltalayout.spark.delta.Scala;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.files.DelayedCommitProtocol;
import scala.Option;

/**
 * Parquet tries a dictionary on each column of each new file, and throws it away after a page if it
 * does not pay. The file being rewritten already shows where it did not, so the trial is skipped.
 * Delta's committer is used only because it sees a task's settings before the writer does.
 */
final class EncodingHints extends DelayedCommitProtocol {
  private static final long serialVersionUID = 1L;

  EncodingHints(Path table, Metadata metadata, Option<String> subfolder) {
    super("delta", table.toString(), randomPrefixLength(metadata), subfolder);
  }

  private static Option<Object> randomPrefixLength(Metadata table) {
    boolean isRandom =
        (Boolean) DeltaConfigs.RANDOMIZE_FILE_PREFIXES().fromMetaData(table)
            || !table.columnMappingMode().equals(NoMapping$.MODULE$);
    return isRandom
        ? Option.apply(DeltaConfigs.RANDOM_PREFIX_LENGTH().fromMetaData(table))
        : Option.empty();
  }

  @Override
  public void setupTask(TaskAttemptContext task) {
    super.setupTask(task);
    Configuration settings = task.getConfiguration();
    FileByFile.fileOfThisTask()
        .map(file -> Scala.unchecked(() -> columnsWithoutDictionary(file, settings)))
        .orElse(List.of())
        .forEach(
            column ->
                settings.setIfUnset(ParquetOutputFormat.ENABLE_DICTIONARY + "#" + column, "false"));
  }

  private static List<String> columnsWithoutDictionary(Path file, Configuration hadoop)
      throws IOException {
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromPath(file, hadoop))) {
      Map<String, Boolean> hasDictionary = new HashMap<>();
      for (var rowGroup : reader.getRowGroups()) {
        for (ColumnChunkMetaData chunk : rowGroup.getColumns()) {
          // An UPDATE may be about to fill a column of NULLs.
          boolean saysNothing = chunk.getStatistics().getNumNulls() * 2 > chunk.getValueCount();
          hasDictionary.merge(
              chunk.getPath().toDotString(),
              saysNothing || chunk.hasDictionaryPage(),
              Boolean::logicalOr);
        }
      }
      hasDictionary.values().removeIf(Boolean::booleanValue);
      return List.copyOf(hasDictionary.keySet());
    }
  }
}
