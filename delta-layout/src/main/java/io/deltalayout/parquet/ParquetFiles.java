package io.deltalayout.parquet;

import io.deltalayout.LayoutException;
import io.deltalayout.storage.Unreadable;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Old data files with their footers read, seen through the schema of the files to be written. */
public final class ParquetFiles {
  /** Its presence in a footer tells readers that times are in the Gregorian calendar. */
  public static final String SPARK_VERSION = "org.apache.spark.version";

  private static final Set<String> HYBRID_CALENDAR_KEYS =
      Set.of("org.apache.spark.legacyDateTime", "org.apache.spark.legacyINT96");

  /** A column chunk's metadata with its statistics, once as read and once as written. */
  private static final long FOOTER_BYTES_PER_CHUNK = 2048;

  /** Such a file is read whole: that costs no more than its footer, and spares a request. */
  private static final long TINY_FILE_BYTES = 64 * ByteSize.KB;

  /** What repeating the dictionaries in each row group may add to a file. */
  static final double MAX_DICTIONARY_SHARE = 0.09;

  record Source(OldFile old, SourceFile file, ParquetMetadata footer, StoredSchema schema) {
    long rows() {
      return footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
    }

    Optional<OldFile.Fill> fill(FileSchema.Leaf leaf) {
      return Optional.ofNullable(old.fills().get(leaf.top().physicalName()));
    }

    /** Empty if nothing that the file holds bears on the leaf. */
    Optional<StoredSchema.Origin> origin(FileSchema.Leaf leaf) {
      return fill(leaf).filter(fill -> fill.rule() == OldFile.Rule.INSTEAD).isPresent()
          ? Optional.empty()
          : schema.origin(leaf);
    }

    /** The chunks that hold the leaf's values: one for each row group, or none. */
    Stream<ColumnChunkMetaData> chunks(FileSchema.Leaf leaf) {
      return origin(leaf).filter(StoredSchema.Origin::hasValues).stream()
          .flatMap(
              origin ->
                  footer.getBlocks().stream().map(rows -> rows.getColumns().get(origin.index())));
    }
  }

  private final List<Source> sources;
  private final FileRecipe recipe;
  private final FileSchema schema;
  private final ParquetReadOptions options;
  private @Nullable LongSummaryStatistics dictionaryBytes;

  private ParquetFiles(List<Source> sources, FileRecipe recipe, ParquetReadOptions options) {
    this.sources = sources;
    this.recipe = recipe;
    this.schema = FileSchema.of(recipe.fields(), recipe.annotatesVariants());
    this.options = options;
  }

  /**
   * Reads the footers.
   *
   * @throws Declined if only a reader of rows can bring these files together
   */
  public static ParquetFiles open(List<OldFile> files, FileRecipe recipe, Workspace workspace)
      throws IOException {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new HadoopParquetConfiguration(workspace.hadoop()))
            .withUseHadoopVectoredIo(false)
            .build();
    List<Source> sources = new ArrayList<>();
    // By their text, because Parquet gives equal variant types different hash codes.
    Map<String, StoredSchema> schemas = new HashMap<>();
    for (OldFile old : files) {
      workspace.throwIfCancelled();
      Path path = DataFile.locate(workspace.root(), old.entry().path());
      SourceFile file = new SourceFile(path, old.entry().bytes(), workspace.hadoop());
      if (file.getLength() <= TINY_FILE_BYTES && workspace.reserve(file.getLength())) {
        file.load();
      }
      ParquetMetadata footer;
      try (ParquetFileReader reader = ParquetFileReader.open(file, options)) {
        footer = reader.getFooter();
      } catch (IOException | RuntimeException e) {
        throw Unreadable.dataFile(file.path(), e);
      }
      MessageType stored = footer.getFileMetaData().getSchema();
      if (!isPlain(footer.getFileMetaData())) {
        throw new Declined("a file is encrypted, or may be in the calendar of Spark before 3.1");
      } else if (!workspace.reserve(
          footer.getBlocks().stream().mapToLong(b -> b.getColumns().size()).sum()
              * FOOTER_BYTES_PER_CHUNK)) {
        throw Declined.forMemory();
      }
      StoredSchema schema =
          schemas.computeIfAbsent(
              stored.toString(), text -> new StoredSchema(stored, recipe.readsById()));
      sources.add(new Source(old, file, footer, schema));
    }
    return new ParquetFiles(sources, recipe, options);
  }

  /** Unencrypted, and with every time in the Gregorian calendar. Spark before 3.1 used another. */
  private static boolean isPlain(FileMetaData file) {
    String spark = file.getKeyValueMetaData().get(SPARK_VERSION);
    boolean gregorian =
        spark == null
            ? file.getSchema().getColumns().stream()
                .noneMatch(
                    c -> c.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96)
            : spark.compareTo("3.1.0") >= 0
                && Collections.disjoint(file.getKeyValueMetaData().keySet(), HYBRID_CALENDAR_KEYS);
    return gregorian && file.getEncryptionType() == FileMetaData.EncryptionType.UNENCRYPTED;
  }

  FileRecipe recipe() {
    return recipe;
  }

  long rows() {
    return sources.stream().mapToLong(Source::rows).sum();
  }

  /** Those that no deletion vector hides. */
  public long liveRows() {
    return rows() - sources.stream().mapToLong(source -> source.old.entry().deletedRows()).sum();
  }

  /** The positions of those rows, counted through all the files. */
  int[] livePositions(Workspace workspace) {
    int[] live = new int[(int) liveRows()];
    int kept = 0;
    int start = 0;
    for (Source source : sources) {
      DataFile entry = source.old.entry();
      LongPredicate deleted = workspace.deletedRows(entry);
      int rows = (int) source.rows();
      int expected = kept + rows - (int) entry.deletedRows();
      for (int row = 0; row < rows; row++) {
        if (!deleted.test(row) && kept++ < expected) {
          live[kept - 1] = start + row;
        }
      }
      if (kept != expected) {
        throw LayoutException.of(
            "The deletion vector of %s does not hide the %s rows that the log says. Restore the table to a version before it was damaged.",
            source.file(), entry.deletedRows());
      }
      start += rows;
    }
    return live;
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

  /** For each row group, the bytes of those dictionaries whose values recur in the others. */
  LongSummaryStatistics dictionaryBytes() {
    if (dictionaryBytes == null) {
      List<FileSchema.Leaf> recurring = schema.leaves().stream().filter(this::mayRecur).toList();
      dictionaryBytes =
          sources.stream()
              .flatMapToLong(source -> dictionaryBytes(source, recurring))
              .summaryStatistics();
    }
    return dictionaryBytes;
  }

  private static LongStream dictionaryBytes(Source source, List<FileSchema.Leaf> leaves) {
    long[] byRowGroup = new long[source.footer.getBlocks().size()];
    for (FileSchema.Leaf leaf : leaves) {
      List<ColumnChunkMetaData> chunks = source.chunks(leaf).toList();
      for (int i = 0; i < chunks.size(); i++) {
        byRowGroup[i] += chunks.get(i).getFirstDataPageOffset() - chunks.get(i).getStartingPos();
      }
    }
    return Arrays.stream(byRowGroup);
  }

  /** Not so a rising time or id, whose first and last row groups have no value in common. */
  private boolean mayRecur(FileSchema.Leaf leaf) {
    List<Statistics<?>> ranges =
        sources.stream()
            .flatMap(source -> source.chunks(leaf))
            .<Statistics<?>>map(ColumnChunkMetaData::getStatistics)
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

  /** How many rows make one more set of dictionaries a small share of their bytes. */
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
}
