package io.deltalayout.parquet;

import io.deltalayout.storage.Unreadable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Reads one column of all the files, a page at a time. */
final class ColumnDecoder {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int INT96_BYTES = 12;

  private final DecodedColumn into;
  private final RowSubset wanted;
  private ColumnDescriptor stored;
  private long[] dictionary = {};
  private int entries;
  private int rowsSeen;

  private ColumnDecoder(DecodedColumn into, RowSubset wanted) {
    this.into = into;
    this.wanted = wanted;
    this.stored = into.descriptor;
  }

  /**
   * Holds the wanted rows in their order. What follows them in its arrays means nothing.
   *
   * @throws ValueStore.Overflow if they need more than {@code room}
   */
  static DecodedColumn decode(
      ParquetFiles files,
      FileSchema.Leaf leaf,
      RowSubset wanted,
      ColumnSize room,
      Workspace workspace) {
    DecodedColumn column =
        new DecodedColumn(
            leaf.descriptor(), Math.toIntExact(room.entries()), Math.toIntExact(room.heapBytes()));
    ColumnDecoder decoder = new ColumnDecoder(column, wanted);
    for (ParquetFiles.Source source : files.sources()) {
      workspace.throwIfCancelled();
      try (ParquetFileReader reader = files.reader(source, source.file().newStream())) {
        decoder.readFile(reader, source.schema().getColumnDescription(leaf.descriptor().getPath()));
      } catch (ValueStore.Overflow ours) {
        throw ours;
      } catch (IOException | RuntimeException e) {
        throw Unreadable.dataFile(source.file().path(), e);
      }
    }
    if (decoder.entries < column.repetitionLevels.length) {
      // Ends the last row.
      column.repetitionLevels[decoder.entries] = 0;
    }
    return column;
  }

  private void readFile(ParquetFileReader reader, ColumnDescriptor column) throws IOException {
    stored = column;
    reader.setRequestedSchema(List.of(stored));
    for (int i = 0; i < reader.getRowGroups().size(); i++) {
      int end = rowsSeen + (int) reader.getRowGroups().get(i).getRowCount();
      if (wanted.countBefore(end) > wanted.countBefore(rowsSeen)) {
        try (PageReadStore rowGroup = reader.readRowGroup(i)) {
          readChunk(rowGroup.getPageReader(stored));
        }
      }
      rowsSeen = end;
    }
  }

  private void readChunk(PageReader pages) throws IOException {
    DictionaryPage page = pages.readDictionaryPage();
    if (page != null) {
      dictionary = new long[page.getDictionarySize()];
      readPlain(page.getBytes().toInputStream(), dictionary, 0, dictionary.length);
    }
    for (DataPage data = pages.readPage(); data != null; data = pages.readPage()) {
      if (data.getValueCount() > into.values.length - entries) {
        throw new ValueStore.Overflow();
      }
      int heapMark = into.store.used();
      if (data instanceof DataPageV1 v1) {
        read(v1);
      } else {
        read((DataPageV2) data);
      }
      if (wanted.isAll()) {
        entries += data.getValueCount();
      } else {
        keepWanted(data.getValueCount(), heapMark);
      }
    }
  }

  /** Closes up the page that was just read behind the entries so far. */
  private void keepWanted(int count, int heapMark) {
    boolean repeated = stored.getMaxRepetitionLevel() > 0;
    int first = entries;
    for (int entry = first; entry < first + count; entry++) {
      rowsSeen += !repeated || into.repetitionLevels[entry] == 0 ? 1 : 0;
      if (wanted.contains(rowsSeen - 1)) {
        if (repeated) {
          into.repetitionLevels[entries] = into.repetitionLevels[entry];
        }
        into.definitionLevels[entries] = into.definitionLevels[entry];
        into.values[entries++] = into.values[entry];
      }
    }
    int defined = stored.getMaxDefinitionLevel();
    into.store.keepOnly(
        heapMark,
        into.values,
        IntStream.range(first, entries).filter(entry -> into.definitionLevels[entry] == defined));
  }

  private void read(DataPageV1 page) throws IOException {
    int count = page.getValueCount();
    ByteBufferInputStream in = page.getBytes().toInputStream();
    if (skipLevelsWithoutNulls(page, in)) {
      Arrays.fill(
          into.definitionLevels, entries, entries + count, (byte) stored.getMaxDefinitionLevel());
      readValues(page.getValueEncoding(), in, count, count);
      return;
    }
    ValuesReader repetitions =
        page.getRlEncoding().getValuesReader(stored, ValuesType.REPETITION_LEVEL);
    ValuesReader definitions =
        page.getDlEncoding().getValuesReader(stored, ValuesType.DEFINITION_LEVEL);
    repetitions.initFromPage(count, in);
    definitions.initFromPage(count, in);
    int present = readLevels(repetitions::readInteger, definitions::readInteger, count);
    readValues(page.getValueEncoding(), in, count, present);
  }

  private boolean skipLevelsWithoutNulls(DataPageV1 page, ByteBufferInputStream in)
      throws IOException {
    int defined = stored.getMaxDefinitionLevel();
    if (defined == 0
        || stored.getMaxRepetitionLevel() > 0
        || page.getDlEncoding() != Encoding.RLE) {
      return false;
    }
    ByteBuffer expected = ChunkEncoder.levelsWithoutNulls(page.getValueCount(), defined);
    in.mark(expected.remaining());
    boolean found = ByteBuffer.wrap(in.readNBytes(expected.remaining())).equals(expected);
    if (!found) {
      in.reset();
    }
    return found;
  }

  private void read(DataPageV2 page) throws IOException {
    int present =
        readLevels(
            levels(stored.getMaxRepetitionLevel(), page.getRepetitionLevels()),
            levels(stored.getMaxDefinitionLevel(), page.getDefinitionLevels()),
            page.getValueCount());
    readValues(
        page.getDataEncoding(), page.getData().toInputStream(), page.getValueCount(), present);
  }

  private interface Levels {
    int next() throws IOException;
  }

  private static Levels levels(int max, BytesInput bytes) throws IOException {
    return max == 0
        ? () -> 0
        : new RunLengthBitPackingHybridDecoder(
                BytesUtils.getWidthFromMaxInt(max), bytes.toInputStream())
            ::readInt;
  }

  /** Returns how many of the entries hold a value. */
  private int readLevels(Levels repetitions, Levels definitions, int count) throws IOException {
    int defined = stored.getMaxDefinitionLevel();
    int present = 0;
    for (int i = entries; i < entries + count; i++) {
      int level = definitions.next();
      into.definitionLevels[i] = (byte) level;
      present += level == defined ? 1 : 0;
    }
    for (int i = entries; stored.getMaxRepetitionLevel() > 0 && i < entries + count; i++) {
      into.repetitionLevels[i] = (byte) repetitions.next();
    }
    return present;
  }

  private void readValues(Encoding encoding, ByteBufferInputStream in, int count, int present)
      throws IOException {
    long[] values = into.values;
    int end = entries + present;
    if (present == 0) {
      return;
    } else if (encoding.usesDictionary()) {
      RunLengthBitPackingHybridDecoder ids = new RunLengthBitPackingHybridDecoder(in.read(), in);
      for (int i = entries; i < end; i++) {
        values[i] = dictionary[ids.readInt()];
      }
    } else if (encoding == Encoding.PLAIN) {
      readPlain(in, values, entries, end);
    } else {
      ValuesReader reader = encoding.getValuesReader(stored, ValuesType.VALUES);
      reader.initFromPage(count, in);
      for (int i = entries; i < end; i++) {
        values[i] = readOne(reader);
      }
    }
    // A page stores no NULLs. Working backwards moves each value to its entry without a buffer.
    for (int entry = entries + count - 1; entry >= end && end > entries; entry--) {
      if (into.definitionLevels[entry] == stored.getMaxDefinitionLevel()) {
        values[entry] = values[--end];
      }
    }
  }

  private void readPlain(ByteBufferInputStream page, long[] values, int from, int to)
      throws IOException {
    ByteBuffer in = page.slice(page.available()).order(ByteOrder.LITTLE_ENDIAN);
    PrimitiveType type = stored.getPrimitiveType();
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> {
        for (int i = 0; i < to - from; i++) {
          values[from + i] = (in.get(in.position() + i / Byte.SIZE) >> (i % Byte.SIZE)) & 1;
        }
      }
      case INT32, FLOAT -> {
        for (int i = from; i < to; i++) {
          values[i] = in.getInt();
        }
      }
      case INT64, DOUBLE -> in.asLongBuffer().get(values, from, to - from);
      case INT96 -> {
        for (int i = from; i < to; i++) {
          values[i] = readInt96(in);
        }
      }
      case BINARY, FIXED_LEN_BYTE_ARRAY -> {
        boolean fixed = type.getPrimitiveTypeName() != PrimitiveTypeName.BINARY;
        for (int i = from; i < to; i++) {
          values[i] = into.store.add(in, fixed ? type.getTypeLength() : in.getInt());
        }
      }
    }
  }

  private long readInt96(ByteBuffer in) {
    if (into.store.holdsBytes()) {
      return into.store.add(in, INT96_BYTES);
    }
    long microsOfDay = in.getLong() / 1000;
    return (in.getInt() - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + microsOfDay;
  }

  private long readOne(ValuesReader reader) {
    return switch (stored.getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> reader.readBoolean() ? 1 : 0;
      case INT32 -> reader.readInteger();
      case INT64 -> reader.readLong();
      case FLOAT -> Float.floatToRawIntBits(reader.readFloat());
      case DOUBLE -> Double.doubleToRawLongBits(reader.readDouble());
      case INT96 -> readInt96(reader.readBytes().toByteBuffer().order(ByteOrder.LITTLE_ENDIAN));
      case BINARY, FIXED_LEN_BYTE_ARRAY -> {
        Binary bytes = reader.readBytes();
        yield into.store.add(bytes.toByteBuffer(), bytes.length());
      }
    };
  }
}
