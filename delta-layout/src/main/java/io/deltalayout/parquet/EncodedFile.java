package io.deltalayout.parquet;

import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.TableColumn;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A new file whose pages wait in the spill.
 *
 * @param rowCounts of each row group
 * @param chunks by leaf, then by row group
 */
record EncodedFile(
    FileRecipe recipe,
    FileSchema schema,
    List<Integer> rowCounts,
    List<List<EncodedChunk>> chunks) {
  WrittenFile write(
      Workspace workspace, PageSpill spill, List<@Nullable String> partition, WriteMethod method)
      throws IOException {
    Map<TableColumn, LoggedStats> stats =
        EncodedChunk.summaries(schema.leaves(), chunks, recipe.stats());
    String json = recipe.stats().json(rowCounts.stream().mapToLong(count -> count).sum(), stats);
    TargetFile.Contents contents =
        writer -> {
          for (int rowGroup = 0; rowGroup < rowCounts.size(); rowGroup++) {
            workspace.throwIfCancelled();
            writer.startBlock(rowCounts.get(rowGroup));
            for (List<EncodedChunk> leaf : chunks) {
              leaf.get(rowGroup).writeTo(writer, spill);
            }
            writer.endBlock();
          }
        };
    return TargetFile.write(workspace, partition, schema.message(), recipe, json, method, contents);
  }
}
