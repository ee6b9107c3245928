package io.deltalayout.parquet;

import io.deltalayout.storage.Unreadable;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableColumn;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Data files whose values mean the same side by side in one file, with their footers read. */
public final class ParquetFiles {
  private static final String SPARK_VERSION = "org.apache.spark.version";
  private static final Set<String> HYBRID_CALENDAR_KEYS =
      Set.of("org.apache.spark.legacyDateTime", "org.apache.spark.legacyINT96");

  /** A column chunk's metadata with its statistics, once as read and once as written. */
  private static final long FOOTER_BYTES_PER_CHUNK = 2048;

  /**
   * Reading such a file whole costs no more than reading its footer, and spares opening it again.
   */
  private static final long TINY_FILE_BYTES = 64 * ByteSize.KB;

  /** What repeating the dictionaries in each row group may add to a file. */
  static final double MAX_DICTIONARY_SHARE = 0.09;

  record Source(DataFile entry, SourceFile file, ParquetMetadata footer) {
    long rows() {
      return footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
    }

    MessageType schema() {
      return footer.getFileMetaData().getSchema();
    }

    Map<String, String> keyValues() {
      return footer.getFileMetaData().getKeyValueMetaData();
    }
  }

  private final List<Source> sources;
  private final FileSchema schema;
  private final ParquetReadOptions options;

  private ParquetFiles(List<Source> sources, FileSchema schema, ParquetReadOptions options) {
    this.sources = sources;
    this.schema = schema;
    this.options = options;
  }

  /** Empty if only a reader of rows can bring these files together. */
  public static Optional<ParquetFiles> open(
      Path tableRoot, List<DataFile> files, Schema table, Workspace workspace) throws IOException {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new HadoopParquetConfiguration(workspace.hadoop()))
            .withUseHadoopVectoredIo(false)
            .build();
    List<Source> sources = new ArrayList<>();
    Map<String, Optional<FileSchema>> schemas = new LinkedHashMap<>();
    for (DataFile entry : files) {
      workspace.throwIfCancelled();
      Path path = new Path(tableRoot, new Path(URI.create(entry.path())));
      SourceFile file = new SourceFile(path, entry.bytes(), workspace.hadoop());
      if (entry.bytes() <= TINY_FILE_BYTES && workspace.reserve(entry.bytes())) {
        file.load();
      }
      Source source;
      try (ParquetFileReader reader = ParquetFileReader.open(file, options)) {
        source = new Source(entry, file, reader.getFooter());
      } catch (IOException | RuntimeException e) {
        throw Unreadable.dataFile(path, e);
      }
      long chunks = source.footer.getBlocks().stream().mapToLong(b -> b.getColumns().size()).sum();
      if (!isPlain(source) || !workspace.reserve(chunks * FOOTER_BYTES_PER_CHUNK)) {
        return Optional.empty();
      }
      sources.add(source);
      schemas.computeIfAbsent(
          FileSchema.text(source.schema()), text -> FileSchema.match(source.schema(), table));
    }
    boolean agree =
        schemas.values().stream()
                    .map(s -> s.map(m -> FileSchema.text(m.rewritten())))
                    .distinct()
                    .count()
                == 1
            && sources.stream()
                    .map(s -> s.keyValues().containsKey(SPARK_VERSION))
                    .distinct()
                    .count()
                == 1;
    return schemas
        .values()
        .iterator()
        .next()
        .filter(schema -> agree)
        .map(schema -> new ParquetFiles(sources, schema, options));
  }

  /** Unencrypted, and with every time in the Gregorian calendar. Spark before 3.1 used another. */
  private static boolean isPlain(Source source) {
    String spark = source.keyValues().get(SPARK_VERSION);
    boolean gregorian =
        spark == null
            ? source.schema().getColumns().stream()
                .noneMatch(
                    c -> c.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96)
            : spark.compareTo("3.1.0") >= 0
                && Collections.disjoint(source.keyValues().keySet(), HYBRID_CALENDAR_KEYS);
    return gregorian
        && source.footer.getFileMetaData().getEncryptionType()
            == FileMetaData.EncryptionType.UNENCRYPTED;
  }

  public boolean holds(TableColumn column) {
    return schema.leafOf(column).isPresent();
  }

  long rows() {
    return sources.stream().mapToLong(Source::rows).sum();
  }

  /** Those that no deletion vector hides. */
  public long liveRows() {
    return rows() - sources.stream().mapToLong(source -> source.entry.deletedRows()).sum();
  }

  List<Source> sources() {
    return sources;
  }

  FileSchema schema() {
    return schema;
  }

  Stream<BlockMetaData> rowGroups() {
    return sources.stream().flatMap(source -> source.footer.getBlocks().stream());
  }

  /**
   * For each row group, the bytes of the dictionaries that may hold much the same values in all.
   */
  LongSummaryStatistics dictionaryBytes() {
    int[] recurring = IntStream.range(0, schema.leaves().size()).filter(this::mayRecur).toArray();
    return rowGroups()
        .mapToLong(
            rowGroup ->
                Arrays.stream(recurring)
                    .mapToObj(rowGroup.getColumns()::get)
                    .mapToLong(chunk -> chunk.getFirstDataPageOffset() - chunk.getStartingPos())
                    .sum())
        .summaryStatistics();
  }

  /** Not so a rising time or id, whose first and last row groups have no value in common. */
  private boolean mayRecur(int column) {
    List<Statistics<?>> ranges =
        rowGroups()
            .<Statistics<?>>map(rowGroup -> rowGroup.getColumns().get(column).getStatistics())
            .filter(Statistics::hasNonNullValue)
            .toList();
    return !ranges.isEmpty() && overlap(ranges.get(0), ranges.get(ranges.size() - 1));
  }

  @SuppressWarnings("unchecked") // Both are of one column.
  private static <T extends Comparable<T>> boolean overlap(
      Statistics<T> first, Statistics<?> last) {
    Statistics<T> other = (Statistics<T>) last;
    return first.type().equals(last.type())
        && first.compareMinToValue(other.genericGetMax()) <= 0
        && first.compareMaxToValue(other.genericGetMin()) >= 0;
  }

  long compressedBytes() {
    return rowGroups().mapToLong(BlockMetaData::getCompressedSize).sum();
  }

  /**
   * How many rows take so many bytes that one more set of dictionaries is a small share of them.
   */
  public long rowsThatRepayDictionaries() {
    LongSummaryStatistics dictionaries = dictionaryBytes();
    double bytesPerRow =
        (double) Math.max(1, compressedBytes() - dictionaries.getSum())
            / (double) Math.max(1, rows());
    return (long)
        ((double) Math.max(0, dictionaries.getMax()) / MAX_DICTIONARY_SHARE / bytesPerRow);
  }

  /** The reader closes the stream. */
  ParquetFileReader reader(Source source, SeekableInputStream stream) throws IOException {
    return new ParquetFileReader(source.file, source.footer, options, stream);
  }

  /**
   * The footer's entries that hold for every file. Any version of Spark stands for the calendar.
   */
  Map<String, String> sharedKeyValues() {
    Map<String, String> shared = new HashMap<>(sources.get(0).keyValues());
    // Other writers' entries may describe the rows or the encoding, which are about to change.
    shared
        .entrySet()
        .removeIf(
            entry ->
                !entry.getKey().equals(SPARK_VERSION)
                    && !(entry.getKey().startsWith("org.apache.spark.")
                        && sources.stream()
                            .allMatch(s -> s.keyValues().entrySet().contains(entry))));
    return shared;
  }
}
