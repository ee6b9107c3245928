package io.deltalayout.parquet;

import io.deltalayout.storage.Unreadable;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.Value;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;

/** Reads one column of all the files, a page at a time, as a reader of the table would see it. */
final class ColumnDecoder {
  private final DecodedColumn into;
  private final FileSchema.Leaf leaf;
  private final RowSubset wanted;
  private int entries;
  private int rowsSeen;

  private ColumnDecoder(DecodedColumn into, FileSchema.Leaf leaf, RowSubset wanted) {
    this.into = into;
    this.leaf = leaf;
    this.wanted = wanted;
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
    ColumnDecoder decoder = new ColumnDecoder(column, leaf, wanted);
    for (ParquetFiles.Source source : files.sources()) {
      workspace.throwIfCancelled();
      try {
        decoder.readFile(files, source);
      } catch (Declined | ValueStore.Overflow ours) {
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

  private void readFile(ParquetFiles files, ParquetFiles.Source source) throws IOException {
    int firstRow = rowsSeen;
    Optional<IntToLongFunction> fill =
        source
            .fill(leaf)
            .filter(given -> given.value() != null)
            .map(given -> filler(given, firstRow));
    StoredSchema.Origin origin = source.origin(leaf).orElse(null);
    if (origin == null) {
      for (long left = source.rows(); left > 0; left -= ColumnSize.PAGE_ENTRIES) {
        int count = requireRoom((int) Math.min(left, ColumnSize.PAGE_ENTRIES));
        Arrays.fill(into.definitionLevels, entries, entries + count, (byte) 0);
        if (into.repetitionLevels.length > 0) {
          Arrays.fill(into.repetitionLevels, entries, entries + count, (byte) 0);
        }
        endPage(count, into.store.used(), fill);
      }
      rowsSeen = firstRow + (int) source.rows();
      return;
    }
    try (ParquetFileReader reader = files.reader(source, source.file().newStream())) {
      reader.setRequestedSchema(List.of(origin.column()));
      for (int i = 0; i < reader.getRowGroups().size(); i++) {
        int end = rowsSeen + (int) reader.getRowGroups().get(i).getRowCount();
        if (wanted.countBefore(end) > wanted.countBefore(rowsSeen)) {
          try (PageReadStore rowGroup = reader.readRowGroup(i)) {
            readChunk(rowGroup.getPageReader(origin.column()), new PageDecoder(origin, into), fill);
          }
        }
        rowsSeen = end;
      }
    }
  }

  /** Gives the value for a row, counted through all the files. */
  private IntToLongFunction filler(OldFile.Fill fill, int firstRow) {
    ColumnKind type =
        leaf.column().type() == ColumnKind.BINARY ? ColumnKind.STRING : leaf.column().type();
    Optional<Value> parsed = Value.parse(Objects.requireNonNull(fill.value()), type);
    String reason =
        "the log spells a value of %s in an unusual way".formatted(leaf.column().name());
    long value = into.store.add(parsed.orElseThrow(() -> new Declined(reason)));
    return fill.rule() == OldFile.Rule.NUMBERING ? row -> value + row - firstRow : row -> value;
  }

  private void readChunk(PageReader pages, PageDecoder decoder, Optional<IntToLongFunction> fill)
      throws IOException {
    decoder.readDictionary(pages);
    for (DataPage page = pages.readPage(); page != null; page = pages.readPage()) {
      int count = requireRoom(page.getValueCount());
      int heapMark = into.store.used();
      decoder.read(page, entries);
      endPage(count, heapMark, fill);
    }
  }

  private int requireRoom(int count) {
    if (count > into.values.length - entries) {
      throw new ValueStore.Overflow();
    }
    return count;
  }

  private void endPage(int count, int heapMark, Optional<IntToLongFunction> fill) {
    // Only top-level columns are filled, and those have one entry a row.
    for (int i = 0; fill.isPresent() && i < count; i++) {
      if (into.definitionLevels[entries + i] == 0) {
        into.definitionLevels[entries + i] = 1;
        into.values[entries + i] = fill.get().applyAsLong(rowsSeen + i);
      }
    }
    if (wanted.isAll()) {
      entries += count;
      rowsSeen += count;
    } else {
      keepWanted(count, heapMark);
    }
  }

  /** Closes up the page that was just read behind the entries so far. */
  private void keepWanted(int count, int heapMark) {
    boolean repeated = into.descriptor.getMaxRepetitionLevel() > 0;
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
    int defined = into.descriptor.getMaxDefinitionLevel();
    into.store.keepOnly(
        heapMark,
        into.values,
        IntStream.range(first, entries).filter(entry -> into.definitionLevels[entry] == defined));
  }
}
