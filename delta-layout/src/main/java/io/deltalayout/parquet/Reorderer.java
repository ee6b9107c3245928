package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import io.deltalayout.table.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Rewrites files with their rows in a new order, without ever assembling a row. It holds the order
 * and one column, or a share of one, at a time.
 */
public final class Reorderer {

  private final ParquetFiles files;
  private final TableFormat format;
  private final Shape shape;
  private final Workspace workspace;

  public Reorderer(ParquetFiles files, TableFormat format, Shape shape, Workspace workspace) {
    this.files = files;
    this.format = format;
    this.shape = shape;
    this.workspace = workspace;
  }

  /** Returns the new files, or empty with nothing written if the work does not fit in memory. */
  public Optional<List<WrittenFile>> reorder(List<Column> keyColumns, RowOrder.Curve curve)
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
        byLeaf.add(encode(leaf, order, passes.get(), spill));
      }
      List<WrittenFile> written = new ArrayList<>();
      int rowGroupsDone = 0;
      for (List<int[]> file : order.files()) {
        int first = rowGroupsDone;
        rowGroupsDone += file.size();
        List<Integer> rowCounts = file.stream().map(cuts -> end(cuts) - cuts[0]).toList();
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

  /** The column's chunks, one for each row group. */
  private List<EncodedChunk> encode(
      FileSchema.Leaf leaf, RowOrder order, Passes passes, PageSpill spill) throws IOException {
    int count = passes.toEncode(leaf);
    ColumnPass column =
        new ColumnPass(leaf, order.rows(), passes.room(leaf, count), count > 1, spill);
    Map<Long, List<int[]>> byPass =
        order.files().stream()
            .flatMap(List::stream)
            .collect(
                Collectors.groupingBy(
                    cuts -> (long) cuts[0] * count / order.rows().length,
                    TreeMap::new,
                    Collectors.toList()));
    List<EncodedChunk> chunks = new ArrayList<>();
    for (List<int[]> rowGroups : byPass.values()) {
      encodeInRoom(column, rowGroups, chunks);
    }
    return chunks;
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record ColumnPass(
      FileSchema.Leaf leaf, int[] order, ColumnSize room, boolean isPartial, PageSpill spill) {}

  /** Large values may gather in a few row groups, which then take more passes than planned. */
  private void encodeInRoom(ColumnPass column, List<int[]> rowGroups, List<EncodedChunk> chunks)
      throws IOException {
    try {
      chunks.addAll(encodeAtOnce(column, rowGroups));
    } catch (ValueStore.Overflow overflow) {
      if (rowGroups.size() == 1) {
        throw overflow;
      }
      encodeInRoom(column, rowGroups.subList(0, rowGroups.size() / 2), chunks);
      encodeInRoom(column, rowGroups.subList(rowGroups.size() / 2, rowGroups.size()), chunks);
    }
  }

  private List<EncodedChunk> encodeAtOnce(ColumnPass column, List<int[]> rowGroups)
      throws IOException {
    int from = rowGroups.get(0)[0];
    int to = end(rowGroups.get(rowGroups.size() - 1));
    int[] order = column.order;
    RowSubset held =
        to - from == order.length && !column.isPartial
            ? RowSubset.ALL
            : RowSubset.of((int) files.rows(), Arrays.stream(order, from, to));
    ColumnEncoder encoder =
        new ColumnEncoder(
            ColumnDecoder.decode(files, column.leaf, held, column.room, workspace),
            column.leaf.presentLevel(),
            held.isAll() ? order : Arrays.stream(order, from, to).map(held::countBefore).toArray(),
            column.spill);
    List<EncodedChunk> chunks = new ArrayList<>();
    for (int[] cuts : rowGroups) {
      workspace.throwIfCancelled();
      chunks.add(encoder.encode(Arrays.stream(cuts).map(cut -> cut - from).toArray()));
    }
    return chunks;
  }

  private static int end(int[] cuts) {
    return cuts[cuts.length - 1];
  }
}
