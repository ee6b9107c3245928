package io.deltalayout.parquet;

import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.TableColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites files with their rows in a new order, without ever assembling a row. It holds the order
 * and one column, or a share of one, at a time. Its methods throw {@link Declined} before they
 * write a file.
 */
public record Reorderer(ParquetFiles files, Shape shape, Workspace workspace) {
  /** Orders the rows of one partition along a curve. */
  public List<WrittenFile> reorder(
      List<TableColumn> keyColumns, RowOrder.Curve curve, List<@Nullable String> partition)
      throws IOException {
    List<FileSchema.Leaf> keys = keyColumns.stream().map(files.schema()::leafOf).toList();
    Function<Passes, RowOrder> order =
        passes -> new RowSorter(files, passes, workspace).order(keys, curve, shape);
    return rewrite(keys, order, cell -> partition, WriteMethod.REORDER);
  }

  /** Gives each row to its partition. The rows of one keep their order. */
  public List<WrittenFile> split(PartitionRule rule) throws IOException {
    RowSplitter splitter = new RowSplitter(files, rule, workspace);
    Function<Passes, RowOrder> order = passes -> splitter.order(passes, shape);
    return rewrite(splitter.keys(), order, splitter::partitionOf, WriteMethod.SPLIT);
  }

  private List<WrittenFile> rewrite(
      List<FileSchema.Leaf> keys,
      Function<Passes, RowOrder> ordering,
      IntFunction<List<@Nullable String>> partitionOfCell,
      WriteMethod method)
      throws IOException {
    if (files.liveRows() == 0) {
      return List.of();
    }
    Passes passes = Passes.reserve(files, keys, files.schema().leaves(), shape, workspace);
    loadFilesThatFit();
    try (PageSpill spill = new PageSpill(workspace, files.recipe().codec())) {
      RowOrder order = ordering.apply(passes);
      List<List<EncodedChunk>> byLeaf = new ArrayList<>();
      for (FileSchema.Leaf leaf : files.schema().leaves()) {
        byLeaf.add(new ReorderedColumn(files, leaf, order, passes, workspace).encode(spill));
      }
      List<WrittenFile> written = new ArrayList<>();
      int rowGroupsDone = 0;
      for (List<int[]> file : order.files()) {
        int first = rowGroupsDone;
        rowGroupsDone += file.size();
        List<Integer> rowCounts = file.stream().map(cuts -> RowOrder.end(cuts) - cuts[0]).toList();
        List<List<EncodedChunk>> chunks =
            byLeaf.stream().map(leaf -> leaf.subList(first, first + file.size())).toList();
        var partition = partitionOfCell.apply(order.firstCellOf(written.size()));
        EncodedFile encoded = new EncodedFile(files.recipe(), files.schema(), rowCounts, chunks);
        written.add(encoded.write(workspace, spill, partition, method));
      }
      return written;
    } catch (ValueStore.Overflow largerThanItsFooterSaid) {
      throw Declined.forMemory();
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
