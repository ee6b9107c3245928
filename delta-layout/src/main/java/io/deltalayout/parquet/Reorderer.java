package io.deltalayout.parquet;

import io.deltalayout.LayoutException;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Rewrites files with their rows in a new order, without ever assembling a row. It holds the order
 * and one column at a time.
 */
public final class Reorderer {
  private static final long MAX_ARRAY = Integer.MAX_VALUE - 16;

  /** Page buffers, the codec's, and a dictionary's hash table. */
  private static final long FIXED_BYTES = 12 * ByteSize.MB;

  private static final long BYTES_PER_PAGE = 256;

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

  /**
   * Returns the new files, or empty with nothing written if the work does not fit in memory.
   *
   * @param cells draws the cells from the live rows' keys for {@code keyColumns}
   */
  public Optional<List<WrittenFile>> reorder(
      List<Column> keyColumns, Function<long[][], RowOrder.Cells> cells) throws IOException {
    if (files.liveRows() == 0) {
      return Optional.of(List.of());
    }
    if (!reserveMemory(keyColumns)) {
      return Optional.empty();
    }
    loadFilesThatFit();
    try (PageSpill spill = new PageSpill(workspace, CompressionCodecName.valueOf(format.codec()))) {
      RowOrder order = order(keyColumns, cells);
      List<List<int[]>> cuts = order.files();
      List<List<List<EncodedChunk>>> byLeaf = new ArrayList<>();
      for (FileSchema.Leaf leaf : files.schema().leaves()) {
        byLeaf.add(encode(leaf, order.rows(), cuts, spill));
      }
      List<WrittenFile> written = new ArrayList<>();
      for (int i = 0; i < cuts.size(); i++) {
        int file = i;
        List<Integer> rowCounts =
            cuts.get(i).stream().map(pages -> pages[pages.length - 1] - pages[0]).toList();
        written.add(
            new EncodedFile(
                    files.schema(), rowCounts, byLeaf.stream().map(leaf -> leaf.get(file)).toList())
                .write(workspace, spill, format.stats(), files.sharedKeyValues()));
      }
      return Optional.of(written);
    } catch (ValueStore.Overflow largerThanItsFooterSaid) {
      return Optional.empty();
    }
  }

  private boolean reserveMemory(List<Column> keyColumns) {
    long rows = files.rows();
    long rowGroup = (long) (RowOrder.TOLERANCE * shape.rowGroupRows());
    long peak = 0;
    for (FileSchema.Leaf leaf : files.schema().leaves()) {
      ColumnDecoder.Size size = ColumnDecoder.Size.of(files, leaf);
      if (size.entries() > MAX_ARRAY || size.heapBytes() > MAX_ARRAY) {
        return false;
      }
      long decoded =
          size.entries() * (Long.BYTES + 2) + size.heapBytes() + size.largestChunkBytes();
      // One row group may get nearly all the entries of a repeated column.
      boolean repeated = leaf.descriptor().getMaxRepetitionLevel() > 0;
      long encoding =
          repeated
              ? size.entries() * ColumnEncoder.BYTES_PER_ENTRY + 2 * rows * Integer.BYTES
              : rowGroup * ColumnEncoder.BYTES_PER_ENTRY;
      long otherKeys =
          keyColumns.contains(leaf.column()) ? rows * Long.BYTES * (keyColumns.size() - 1) : 0;
      peak = Math.max(peak, decoded + Math.max(encoding, otherKeys));
    }
    long ordering = rows * (Long.BYTES * (long) keyColumns.size() + 2 * Integer.BYTES);
    long pages = 2 * (rows / shape.pageRows() + 1) * files.schema().leaves().size();
    return workspace.reserve(
        FIXED_BYTES + rows * Integer.BYTES + Math.max(peak, ordering) + pages * BYTES_PER_PAGE);
  }

  private void loadFilesThatFit() {
    for (ParquetFiles.Source source : files.sources()) {
      long bytes = source.file().getLength();
      // With a column's share this large, one request for each costs little.
      if (!source.file().isLoaded()
          && bytes / files.schema().leaves().size() < ByteSize.MB / 4
          && bytes < MAX_ARRAY
          && workspace.reserve(bytes)) {
        source.file().load();
      }
    }
  }

  private RowOrder order(List<Column> keyColumns, Function<long[][], RowOrder.Cells> cells) {
    int rows = (int) files.rows();
    long[][] keys = new long[keyColumns.size()][];
    for (int i = 0; i < keys.length; i++) {
      Optional<FileSchema.Leaf> leaf = files.schema().leafOf(keyColumns.get(i));
      if (leaf.isPresent()) {
        keys[i] = ColumnDecoder.decode(files, leaf.get(), workspace).toSortKeys();
      } else {
        keys[i] = new long[rows];
        Arrays.fill(keys[i], SortKeys.NULL);
      }
    }
    int[] live = liveRows();
    for (long[] column : keys) {
      for (int i = 0; i < live.length; i++) {
        column[i] = column[live[i]];
      }
    }
    return RowOrder.of(cells.apply(keys), keys, live, shape);
  }

  /** The positions of the rows to keep, counted through all the files. */
  private int[] liveRows() {
    int[] live = new int[(int) files.liveRows()];
    int kept = 0;
    int start = 0;
    for (ParquetFiles.Source source : files.sources()) {
      LongPredicate deleted = workspace.deletedRows(source.entry());
      int rows = (int) source.rows();
      int expected = kept + rows - (int) source.entry().deletedRows();
      for (int row = 0; row < rows; row++) {
        if (!deleted.test(row) && kept++ < expected) {
          live[kept - 1] = start + row;
        }
      }
      if (kept != expected) {
        throw new LayoutException(
            "The deletion vector of %s does not hide the %s rows that the log says. Restore the table to a version before it was damaged."
                .formatted(source.file(), source.entry().deletedRows()));
      }
      start += rows;
    }
    return live;
  }

  /** The column's chunks, by file and row group. */
  private List<List<EncodedChunk>> encode(
      FileSchema.Leaf leaf, int[] rows, List<List<int[]>> cuts, PageSpill spill)
      throws IOException {
    DecodedColumn column = ColumnDecoder.decode(files, leaf, workspace);
    ColumnEncoder encoder = new ColumnEncoder(column, leaf.presentLevel(), rows, spill);
    List<List<EncodedChunk>> byFile = new ArrayList<>();
    for (List<int[]> file : cuts) {
      List<EncodedChunk> chunks = new ArrayList<>();
      for (int[] rowGroup : file) {
        workspace.throwIfCancelled();
        chunks.add(encoder.encode(rowGroup));
      }
      byFile.add(chunks);
    }
    return byFile;
  }
}
