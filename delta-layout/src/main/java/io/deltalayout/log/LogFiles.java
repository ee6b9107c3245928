package io.deltalayout.log;

import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;

/** Hides the blank lines of commits from Kernel, which fails on them where Spark skips them. */
final class LogFiles extends HadoopFileIO {
  LogFiles(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public InputFile newInputFile(String path, long bytes) {
    InputFile file = super.newInputFile(path, bytes);
    return path.endsWith(".json") ? new JsonLines(file) : file;
  }

  private record JsonLines(InputFile file) implements InputFile {
    @Override
    public long length() throws IOException {
      return file.length();
    }

    @Override
    public String path() {
      return file.path();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      return new Unindented(file.newStream());
    }
  }

  /** Drops the white space, and any byte-order mark, before the first character of each line. */
  private static final class Unindented extends SeekableInputStream {
    private static final String DROPPED = " \t\r\n\u00EF\u00BB\u00BF";

    private final InputStream in;
    private boolean atLineStart = true;

    Unindented(InputStream in) {
      this.in = in;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int kept = offset;
      while (kept == offset && length > 0) {
        int count = in.read(bytes, offset, length);
        if (count < 0) {
          return -1;
        }
        for (int i = offset; i < offset + count; i++) {
          if (!atLineStart || DROPPED.indexOf(Byte.toUnsignedInt(bytes[i])) < 0) {
            atLineStart = bytes[i] == '\n';
            bytes[kept++] = bytes[i];
          }
        }
      }
      return kept - offset;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public void readFully(byte[] bytes, int offset, int length) throws IOException {
      if (readNBytes(bytes, offset, length) < length) {
        throw new EOFException();
      }
    }

    @Override
    public long getPos() {
      throw new UnsupportedOperationException("JSON is read from start to end.");
    }

    @Override
    public void seek(long position) {
      throw new UnsupportedOperationException("JSON is read from start to end.");
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
