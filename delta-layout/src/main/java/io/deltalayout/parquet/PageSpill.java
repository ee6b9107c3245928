package io.deltalayout.parquet;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.file.Files;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Compressed pages on a local disk. Columns are encoded one after the other, but a Parquet file
 * wants all the columns of a row group together.
 */
final class PageSpill implements Closeable {
  record Page(long offset, int bytes, int uncompressedBytes) {}

  private final File file;
  private final RandomAccessFile disk;
  private final CodecFactory codecs;
  private final BytesInputCompressor compressor;
  private long end;
  private byte[] buffer = {};
  private ByteBuffer page = ByteBuffer.allocate(0);

  PageSpill(Workspace workspace, String codec) throws IOException {
    codecs = new CodecFactory(workspace.hadoop(), ParquetProperties.DEFAULT_PAGE_SIZE / 8);
    compressor = codecs.getCompressor(CompressionCodecName.valueOf(codec));
    file = workspace.newScratchFile();
    disk = new RandomAccessFile(file, "rw");
  }

  CompressionCodecName codec() {
    return compressor.getCodecName();
  }

  long size() {
    return end;
  }

  /** Where the next so many bytes of the page that is being built go. */
  ByteBuffer room(int bytes) {
    if (page.remaining() < bytes) {
      int capacity = page.position() + bytes + bytes / 4;
      page = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(page.flip());
    }
    return page;
  }

  /** All pages are added before any is read. */
  Page endPage() throws IOException {
    BytesInput compressed =
        compressor.compress(BytesInput.from(page.array(), page.arrayOffset(), page.position()));
    compressed.writeAllTo(Channels.newOutputStream(disk.getChannel()));
    Page added = new Page(end, Math.toIntExact(compressed.size()), page.position());
    end += added.bytes;
    page.clear();
    return added;
  }

  /** Valid until the next call. */
  BytesInput read(Page stored) throws IOException {
    if (buffer.length < stored.bytes) {
      buffer = new byte[stored.bytes];
    }
    disk.seek(stored.offset);
    disk.readFully(buffer, 0, stored.bytes);
    return BytesInput.from(buffer, 0, stored.bytes);
  }

  @Override
  public void close() throws IOException {
    codecs.release();
    disk.close();
    Files.delete(file.toPath());
  }
}
