package io.deltalayout.parquet;

import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.ByteSize;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ParquetProperties;
import org.jspecify.annotations.Nullable;

/**
 * Writes one file from rows in their order. It collects a batch of rows in arrays and then encodes
 * a column at a time, where Parquet's own writer goes through every column's encoder for each row.
 */
public final class RowWriter implements Closeable {
  // For waiting rows, and again for dictionaries. The least is taken without asking.
  private static final long MIN_HELD_BYTES = 4 * ByteSize.MB;
  private static final long MAX_HELD_BYTES = 32 * ByteSize.MB;

  /** How finely a file is cut. */
  public enum Grain {
    /** As Parquet's own writer cuts it, which takes the fewest bytes. */
    USUAL(ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT, 1, 1 << 30, 128 * ByteSize.MB),

    /** As in a clustered file, so that its row groups and pages still skip after a rewrite. */
    FINE(1 << 13, 4, 1 << 20, 32 * ByteSize.MB);

    private final int pageRows;
    private final int batchRows;
    private final int rowGroupRows;
    private final long rowGroupBytes;

    Grain(int pageRows, int pagesInABatch, int rowGroupRows, long rowGroupBytes) {
      this.pageRows = pageRows;
      this.batchRows = pageRows * pagesInABatch;
      this.rowGroupRows = rowGroupRows;
      this.rowGroupBytes = rowGroupBytes;
    }
  }

  private final FileRecipe recipe;
  private final Grain grain;
  private final FileSchema schema;
  private final Workspace workspace;
  private final PageSpill spill;
  private final List<ColumnBuffer> columns;
  private final List<List<EncodedChunk>> chunks = new ArrayList<>();
  private final List<Integer> rowCounts = new ArrayList<>();
  private final ColumnBuffer.Total waiting = new ColumnBuffer.Total();
  private int rows;
  private int rowsInBatch;
  private long rowGroupStart;

  private long allowedBytes = MIN_HELD_BYTES;

  public RowWriter(FileRecipe recipe, Grain grain, Workspace workspace) throws IOException {
    this.recipe = recipe;
    this.grain = grain;
    this.schema = FileSchema.of(recipe.fields(), recipe.annotatesVariants());
    this.workspace = workspace;
    this.spill = new PageSpill(workspace, recipe.codec());
    this.columns = new ArrayList<>();
    for (FileSchema.Leaf leaf : schema.leaves()) {
      columns.add(new ColumnBuffer(leaf, spill, waiting));
      chunks.add(new ArrayList<>());
    }
  }

  /** In the schema's order. Each takes a row's entries before {@link #endRow}. */
  public List<ColumnBuffer> columns() {
    return columns;
  }

  public void endRow() throws IOException {
    rows++;
    if (++rowsInBatch == grain.batchRows) {
      rowsInBatch = 0;
      encodeColumnsOfAtLeast(0);
    } else if (!hasRoomFor(waiting.bytes)) {
      // The light columns keep their full pages.
      encodeColumnsOfAtLeast(waiting.bytes / columns.size());
    }
  }

  /** Claims more memory only once the bytes that are held call for it. */
  private boolean hasRoomFor(long bytes) {
    while (bytes >= allowedBytes
        && allowedBytes < MAX_HELD_BYTES
        && workspace.reserve(2 * allowedBytes)) {
      allowedBytes *= 2;
    }
    return bytes < allowedBytes;
  }

  private void encodeColumnsOfAtLeast(long bytes) throws IOException {
    workspace.throwIfCancelled();
    long dictionaries = 0;
    for (ColumnBuffer column : columns) {
      if (column.batchBytes() >= bytes) {
        column.encode(rows, grain.pageRows, false);
      }
      dictionaries += column.dictionaryBytes();
    }
    if (rows >= grain.rowGroupRows
        || spill.size() - rowGroupStart >= grain.rowGroupBytes
        || !hasRoomFor(dictionaries)) {
      endRowGroup();
    }
  }

  private void endRowGroup() throws IOException {
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).encode(rows, grain.pageRows, true);
      chunks.get(i).add(columns.get(i).endRowGroup());
    }
    rowCounts.add(rows);
    rows = 0;
    rowsInBatch = 0;
    rowGroupStart = spill.size();
  }

  /** Call after at least one row. */
  public WrittenFile finish(List<@Nullable String> partition) throws IOException {
    if (rows > 0) {
      endRowGroup();
    }
    return new EncodedFile(recipe, schema, rowCounts, chunks)
        .write(workspace, spill, partition, WriteMethod.ENCODE);
  }

  @Override
  public void close() throws IOException {
    spill.close();
  }
}
