package io.deltalayout.parquet;

import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.LoggedStats;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A new file whose pages wait in the spill.
 *
 * @param rowCounts of each row group
 * @param chunks by leaf, then by row group
 */
record EncodedFile(FileSchema schema, List<Integer> rowCounts, List<List<EncodedChunk>> chunks) {
  WrittenFile write(
      Workspace workspace, PageSpill spill, StatsFormat stats, Map<String, String> footer)
      throws IOException {
    return TargetFile.write(
        workspace,
        schema.rewritten(),
        footer,
        statistics(stats),
        writer -> {
          for (int rowGroup = 0; rowGroup < rowCounts.size(); rowGroup++) {
            workspace.throwIfCancelled();
            writer.startBlock(rowCounts.get(rowGroup));
            for (List<EncodedChunk> leaf : chunks) {
              leaf.get(rowGroup).writeTo(writer, spill);
            }
            writer.endBlock();
          }
        });
  }

  private String statistics(StatsFormat format) {
    long rows = rowCounts.stream().mapToLong(count -> count).sum();
    LoggedStats absent = new LoggedStats(Optional.empty(), Optional.empty(), OptionalLong.of(rows));
    List<LoggedStats> columns =
        format.columns().stream()
            .map(
                column ->
                    schema
                        .leafOf(column)
                        .map(leaf -> EncodedChunk.summary(column, chunks.get(leaf.index())))
                        .orElse(absent))
            .map(format::shortened)
            .toList();
    return format.json(rows, columns);
  }
}
