package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Writes one file from rows in their order. It collects a batch of rows in arrays and then encodes
 * a column at a time, where Parquet's own writer goes through every column's encoder for each row.
 */
public final class RowWriter implements Closeable {
  /**
   * The most for waiting rows, and again for dictionaries. That suits two tasks in a 1 GB executor,
   * since Spark is not asked for this memory.
   */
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

  /**
   * What the files of one write share.
   *
   * @param parquetSchema in Parquet's text form, because its classes are relocated here
   */
  public record Format(
      String parquetSchema, FileRecipe table, Grain grain, Map<String, String> footer)
      implements Serializable {
    /** False for a type that we do not encode, or a name that the text form cannot hold. */
    public boolean isWritable() {
      try {
        MessageType parsed = MessageTypeParser.parseMessageType(parquetSchema);
        return parsed.toString().equals(parquetSchema) && schema().isPresent();
      } catch (IllegalArgumentException oddName) {
        return false;
      }
    }

    private Optional<FileSchema> schema() {
      return FileSchema.match(MessageTypeParser.parseMessageType(parquetSchema), table.schema());
    }
  }

  private final Format format;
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

  public RowWriter(Format format, Workspace workspace) throws IOException {
    this.format = format;
    this.schema = format.schema().orElseThrow();
    this.workspace = workspace;
    this.spill = new PageSpill(workspace, CompressionCodecName.valueOf(format.table.codec()));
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
    if (++rowsInBatch == format.grain.batchRows) {
      rowsInBatch = 0;
      encodeColumnsOfAtLeast(0);
    } else if (waiting.bytes >= MAX_HELD_BYTES) {
      // The light columns keep their full pages.
      encodeColumnsOfAtLeast(waiting.bytes / columns.size());
    }
  }

  private void encodeColumnsOfAtLeast(long bytes) throws IOException {
    workspace.throwIfCancelled();
    long dictionaries = 0;
    for (ColumnBuffer column : columns) {
      if (column.batchBytes() >= bytes) {
        column.encode(rows, format.grain.pageRows, false);
      }
      dictionaries += column.dictionaryBytes();
    }
    if (rows >= format.grain.rowGroupRows
        || spill.size() - rowGroupStart >= format.grain.rowGroupBytes
        || dictionaries >= MAX_HELD_BYTES) {
      endRowGroup();
    }
  }

  private void endRowGroup() throws IOException {
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).encode(rows, format.grain.pageRows, true);
      chunks.get(i).add(columns.get(i).endRowGroup());
    }
    rowCounts.add(rows);
    rows = 0;
    rowsInBatch = 0;
    rowGroupStart = spill.size();
  }

  /** Call after at least one row. */
  public WrittenFile finish() throws IOException {
    if (rows > 0) {
      endRowGroup();
    }
    return new EncodedFile(schema, rowCounts, chunks)
        .write(workspace, spill, format.table.stats(), format.footer);
  }

  @Override
  public void close() throws IOException {
    spill.close();
  }
}
