package io.deltalayout.parquet;

import io.deltalayout.table.ByteSize;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Writes one file from rows in their order. It collects a row group in arrays and then encodes a
 * column at a time, where Parquet's own writer goes through every column's encoder for each row.
 */
public final class RowWriter implements Closeable {
  private static final int MAX_ROW_GROUP_ROWS = 1 << 20;

  /** Small enough for two tasks in a 1 GB executor, since Spark is not asked for this memory. */
  private static final long MAX_ROW_GROUP_BYTES = 48 * ByteSize.MB;

  /** As in a Z-ordered file, so that its page index still skips after a rewrite. */
  private static final int PAGE_ROWS = 1 << 13;

  /**
   * What the files of one write share.
   *
   * @param parquetSchema in Parquet's text form, because its classes are relocated here
   */
  public record Format(String parquetSchema, TableFormat table, Map<String, String> footer)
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
  private int rows;
  private long bytes;

  public RowWriter(Format format, Workspace workspace) throws IOException {
    this.format = format;
    this.schema = format.schema().orElseThrow();
    this.workspace = workspace;
    this.columns = schema.leaves().stream().map(ColumnBuffer::new).toList();
    columns.forEach(column -> chunks.add(new ArrayList<>()));
    this.spill = new PageSpill(workspace, CompressionCodecName.valueOf(format.table.codec()));
  }

  /** In the schema's order. Each takes a row's entries before {@link #endRow}. */
  public List<ColumnBuffer> columns() {
    return columns;
  }

  /**
   * Counts a row.
   *
   * @param rowBytes about what it takes in memory
   */
  public void endRow(int rowBytes) throws IOException {
    rows++;
    bytes += rowBytes;
    if (rows == MAX_ROW_GROUP_ROWS || bytes >= MAX_ROW_GROUP_BYTES) {
      endRowGroup();
    }
  }

  private void endRowGroup() throws IOException {
    workspace.throwIfCancelled();
    int[] inOrder = IntStream.range(0, rows).toArray();
    int[] pageCuts =
        IntStream.rangeClosed(0, (rows - 1) / PAGE_ROWS + 1)
            .map(page -> Math.min(page * PAGE_ROWS, rows))
            .toArray();
    for (int i = 0; i < columns.size(); i++) {
      chunks.get(i).add(columns.get(i).drain(inOrder, pageCuts, spill));
    }
    rowCounts.add(rows);
    rows = 0;
    bytes = 0;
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
