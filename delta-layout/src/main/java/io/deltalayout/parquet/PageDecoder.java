package io.deltalayout.parquet;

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
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Decodes the pages of one stored column chunk into the levels and values of today's schema. */
final class PageDecoder {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private final StoredSchema.Origin origin;
  private final ColumnDescriptor stored;
  private final DecodedColumn into;

  /** Holds values as the file has them, which is elsewhere if they are to be converted. */
  private final ValueStore raw;

  private long[] dictionary = {};

  /** Where in the column the page goes. */
  private int entries;

  PageDecoder(StoredSchema.Origin origin, DecodedColumn into) {
    this.origin = origin;
    this.stored = origin.column();
    this.into = into;
    this.raw =
        origin.conversion().isPresent() ? new ValueStore(stored.getPrimitiveType(), 0) : into.store;
  }

  void readDictionary(PageReader pages) throws IOException {
    DictionaryPage page = pages.readDictionaryPage();
    if (page != null && origin.hasValues()) {
      dictionary = new long[page.getDictionarySize()];
      readPlain(page.getBytes().toInputStream(), dictionary, 0, dictionary.length);
      convert(dictionary, 0, dictionary.length);
    }
  }

  void read(DataPage page, int firstEntry) throws IOException {
    entries = firstEntry;
    if (page instanceof DataPageV1 v1) {
      read(v1);
    } else {
      read((DataPageV2) page);
    }
    int end = entries + page.getValueCount();
    List<Integer> levels = origin.levels();
    if (IntStream.range(0, levels.size()).anyMatch(level -> levels.get(level) != level)) {
      for (int entry = entries; entry < end; entry++) {
        into.definitionLevels[entry] = levels.get(into.definitionLevels[entry]).byteValue();
      }
    }
    if (stored.getMaxRepetitionLevel() == 0 && into.repetitionLevels.length > 0) {
      Arrays.fill(into.repetitionLevels, entries, end, (byte) 0);
    }
  }

  private void convert(long[] values, int from, int to) {
    origin
        .conversion()
        .ifPresent(
            conversion -> {
              for (int i = from; i < to; i++) {
                values[i] = conversion.apply(values[i], raw, into.store);
              }
              raw.clear();
            });
  }

  private long addBytes(ByteBuffer from, int length) {
    if (raw != into.store) {
      raw.makeRoom(length);
    }
    return raw.add(from, length);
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
    if (present == 0 || !origin.hasValues()) {
      return;
    } else if (encoding.usesDictionary()) {
      RunLengthBitPackingHybridDecoder ids = new RunLengthBitPackingHybridDecoder(in.read(), in);
      for (int i = entries; i < end; i++) {
        values[i] = dictionary[ids.readInt()];
      }
    } else if (encoding == Encoding.PLAIN) {
      readPlain(in, values, entries, end);
      convert(values, entries, end);
    } else {
      ValuesReader reader = encoding.getValuesReader(stored, ValuesType.VALUES);
      reader.initFromPage(count, in);
      for (int i = entries; i < end; i++) {
        values[i] = readOne(reader);
      }
      convert(values, entries, end);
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
          values[i] = addBytes(in, fixed ? type.getTypeLength() : in.getInt());
        }
      }
    }
  }

  private static long readInt96(ByteBuffer in) {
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
        yield addBytes(bytes.toByteBuffer(), bytes.length());
      }
    };
  }
}
