package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import io.deltalayout.table.TableColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Rewrites files with their rows in a new order, without ever assembling a row. It holds the order
 * and one column, or a share of one, at a time.
 */
public final class Reorderer {

  private final ParquetFiles files;
  private final FileRecipe format;
  private final Shape shape;
  private final Workspace workspace;

  public Reorderer(ParquetFiles files, FileRecipe format, Shape shape, Workspace workspace) {
    this.files = files;
    this.format = format;
    this.shape = shape;
    this.workspace = workspace;
  }

  /** Returns the new files, or empty with nothing written if the work does not fit in memory. */
  public Optional<List<WrittenFile>> reorder(List<TableColumn> keyColumns, RowOrder.Curve curve)
      throws IOException {
    if (files.liveRows() == 0) {
      return Optional.of(List.of());
    }
    Optional<Passes> passes = Passes.reserve(files, keyColumns, shape, workspace);
    if (passes.isEmpty()) {
      return Optional.empty();
    }
    loadFilesThatFit();
    try (PageSpill spill = new PageSpill(workspace, CompressionCodecName.valueOf(format.codec()))) {
      RowOrder order =
          new RowSorter(files, passes.get(), workspace).order(keyColumns, curve, shape);
      List<List<EncodedChunk>> byLeaf = new ArrayList<>();
      for (FileSchema.Leaf leaf : files.schema().leaves()) {
        byLeaf.add(new ReorderedColumn(files, leaf, order, passes.get(), workspace).encode(spill));
      }
      List<WrittenFile> written = new ArrayList<>();
      int rowGroupsDone = 0;
      for (List<int[]> file : order.files()) {
        int first = rowGroupsDone;
        rowGroupsDone += file.size();
        List<Integer> rowCounts = file.stream().map(cuts -> RowOrder.end(cuts) - cuts[0]).toList();
        List<List<EncodedChunk>> chunks =
            byLeaf.stream().map(leaf -> leaf.subList(first, first + file.size())).toList();
        written.add(
            new EncodedFile(files.schema(), rowCounts, chunks)
                .write(workspace, spill, format.stats(), files.sharedKeyValues()));
      }
      return Optional.of(written);
    } catch (ValueStore.Overflow largerThanItsFooterSaid) {
      return Optional.empty();
    }
  }

  private void loadFilesThatFit() {
    for (ParquetFiles.Source source : files.sources()) {
      long bytes = source.file().getLength();
      // With a column's share this large, one request for each costs little.
      if (!source.file().isLoaded()
          && bytes / files.schema().leaves().size() < ByteSize.MB / 4
          && bytes < Passes.MAX_ARRAY
          && workspace.reserve(bytes)) {
        source.file().load();
      }
    }
  }
}
