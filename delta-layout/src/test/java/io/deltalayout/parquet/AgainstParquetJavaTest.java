package io.deltalayout.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.TableColumn;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Pass {@code -Dseeds=200} for more than the usual few. */
class AgainstParquetJavaTest {
  private static final FileRecipe FORMAT =
      new FileRecipe(
          RandomRows.TABLE.fields(),
          false,
          false,
          new StatsFormat(List.of(), 32, false),
          "SNAPPY",
          Map.of());

  @TempDir java.nio.file.Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 4));
  }

  private LocalWorkspace workspace() {
    return new LocalWorkspace(folder, row -> false);
  }

  private static List<Group> rows(int seed) {
    return new RandomRows(seed * 7919L)
        .take(0, List.of(45_000, 1, 20_000, 300, 70_001).get(seed % 5));
  }

  private Path writtenByUs(Path reference, RowWriter.Grain grain) throws IOException {
    try (RowWriter writer = new RowWriter(FORMAT, grain, workspace())) {
      ParquetJava.replay(reference, writer);
      return workspace().pathOf(writer.finish(List.of()));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theRowWriterGivesTheSameRowsInNoMoreBytes(int seed) throws IOException {
    Path reference = ParquetJava.write(workspace(), rows(seed), WriterVersion.PARQUET_1_0);
    Path ours = writtenByUs(reference, RowWriter.Grain.USUAL);
    assertReadsAlike(List.of(ours), reference, false);
    assertThat(bytes(ours)).isLessThan(bytes(reference) * 11 / 10);
    assertReadsAlike(List.of(writtenByUs(reference, RowWriter.Grain.FINE)), reference, false);
  }

  @ParameterizedTest
  @CsvSource({"5000, 32, 300000", "12, 60000, 4000", "3000, 500, 30000"})
  void recurringStringsTakeNoMoreBytes(int distinct, int length, int count) throws IOException {
    List<Binary> texts =
        IntStream.range(0, distinct)
            .mapToObj(
                i ->
                    Binary.fromString(
                        new Random(i)
                            .ints(length, 'a', 'z')
                            .mapToObj(Character::toString)
                            .collect(Collectors.joining())))
            .toList();
    List<Group> rows =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    new SimpleGroup(RandomRows.FILE)
                        .append("id", 0L)
                        .append("text", texts.get(i % distinct)))
            .toList();
    Path reference = ParquetJava.write(workspace(), rows, WriterVersion.PARQUET_1_0);
    Path merged = reorder(List.of(reference), List.of(), workspace(), 0).get(0);
    for (Path ours : List.of(writtenByUs(reference, RowWriter.Grain.USUAL), merged)) {
      assertThat(bytes(ours)).isLessThan(bytes(reference) * 11 / 10);
      assertThat(ParquetJava.read(workspace(), ours, FilterCompat.NOOP))
          .map(row -> row.getBinary("text", 0))
          .isEqualTo(rows.stream().map(row -> row.getBinary("text", 0)).toList());
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void reorderingKeepsJustTheRowsThatAreNotDeleted(int seed) throws IOException {
    List<Group> rows = rows(seed);
    Path source =
        ParquetJava.write(
            workspace(),
            rows,
            seed % 2 == 0 ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0);
    List<Group> kept = rows.stream().filter(row -> row.getLong(0, 0) % 7 != 3).toList();
    Path reference = ParquetJava.write(workspace(), kept, WriterVersion.PARQUET_1_0);
    LocalWorkspace deleting = new LocalWorkspace(folder, row -> row % 7 == 3);
    List<TableColumn> keys =
        Stream.of("text", "real").map(name -> RandomRows.TABLE.find(name).orElseThrow()).toList();

    assertReadsAlike(
        reorder(List.of(source), keys, deleting, rows.size() - kept.size()), reference, true);
    List<Path> merged = reorder(List.of(source), List.of(), deleting, rows.size() - kept.size());
    assertReadsAlike(merged, reference, false);
    assertThat(bytes(merged.get(0))).isLessThan(bytes(reference) * 11 / 10);
  }

  @Test
  void stitchingKeepsRowsAndStatistics() throws IOException {
    List<Group> rows =
        LongStream.range(0, 80_000)
            .mapToObj(
                id ->
                    new SimpleGroup(RandomRows.FILE).append("id", id).append("small", (int) id % 9))
            .toList();
    Path first = ParquetJava.write(workspace(), rows.subList(0, 40_000), WriterVersion.PARQUET_1_0);
    Path second =
        ParquetJava.write(workspace(), rows.subList(40_000, 80_000), WriterVersion.PARQUET_2_0);
    Path stitched =
        Stitcher.stitch(open(List.of(first, second), workspace(), 0), List.of(), workspace())
            .map(workspace()::pathOf)
            .orElseThrow();
    assertReadsAlike(
        List.of(stitched), ParquetJava.write(workspace(), rows, WriterVersion.PARQUET_1_0), false);

    forgetNullCounts(second);
    Path mended =
        Stitcher.stitch(open(List.of(first, second), workspace(), 0), List.of(), workspace())
            .map(workspace()::pathOf)
            .orElseThrow();
    assertReadsAlike(List.of(mended), stitched, false);
    assertThat(ParquetJava.rowGroups(mended))
        .flatMap(BlockMetaData::getColumns)
        .allMatch(
            chunk -> chunk.getStatistics().isNumNullsSet() || chunk.getStatistics().isEmpty());
  }

  /** As some writers leave a footer. A second one is appended, and readers take the last. */
  private static void forgetNullCounts(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(ParquetJava.local(file));
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(bytes, bytes.length - 8 - length, length));
    footer
        .getRow_groups()
        .forEach(
            rowGroup ->
                rowGroup
                    .getColumns()
                    .forEach(chunk -> chunk.getMeta_data().getStatistics().unsetNull_count()));
    ByteArrayOutputStream tail = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, tail);
    tail.write(
        ByteBuffer.allocate(8)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(tail.size())
            .put(bytes, 0, 4)
            .array());
    Files.write(ParquetJava.local(file), tail.toByteArray(), StandardOpenOption.APPEND);
  }

  private static long bytes(Path file) throws IOException {
    return Files.size(ParquetJava.local(file));
  }

  private static ParquetFiles open(List<Path> files, LocalWorkspace workspace, long deletedRows)
      throws IOException {
    List<DataFile> entries = new ArrayList<>();
    for (Path file : files) {
      long rows = ParquetJava.rowGroups(file).stream().mapToLong(BlockMetaData::getRowCount).sum();
      entries.add(
          new DataFile(
              file.getName(),
              bytes(file),
              0,
              PartitionKey.NONE,
              "{\"numRecords\":%s}".formatted(rows),
              deletedRows,
              Map.of()));
    }
    return ParquetFiles.open(
        entries.stream().map(file -> new OldFile(file, Map.of())).toList(), FORMAT, workspace);
  }

  private static List<Path> reorder(
      List<Path> files, List<TableColumn> keys, LocalWorkspace workspace, long deletedRows)
      throws IOException {
    ParquetFiles opened = open(files, workspace, deletedRows);
    CurveSpec curve =
        new CurveSpec(keys, false, 1, null, keys.isEmpty() ? 1 : 3, bytes(files.get(0)), 0);
    return new Reorderer(opened, curve.shape(opened.liveRows()), workspace)
        .reorder(keys, curve, List.of()).stream().map(workspace::pathOf).toList();
  }

  /** Whole, and through filters that trust the statistics, the dictionaries and the page index. */
  private void assertReadsAlike(List<Path> ours, Path reference, boolean inAnyOrder)
      throws IOException {
    List<Group> all = ParquetJava.read(workspace(), reference, FilterCompat.NOOP);
    Group last = all.get(all.size() - 1);
    Binary text = last.getFieldRepetitionCount("text") > 0 ? last.getBinary("text", 0) : null;
    List<FilterPredicate> filters =
        List.of(
            FilterApi.gtEq(FilterApi.longColumn("id"), 0L),
            FilterApi.eq(FilterApi.longColumn("id"), last.getLong("id", 0)),
            FilterApi.eq(FilterApi.binaryColumn("text"), text),
            FilterApi.lt(FilterApi.intColumn("small"), -2_000_000_000),
            FilterApi.gt(FilterApi.doubleColumn("real"), 2.5),
            FilterApi.and(
                FilterApi.eq(FilterApi.longColumn("nested.inner"), null),
                FilterApi.lt(FilterApi.longColumn("id"), 99L)));
    for (FilterPredicate filter : filters) {
      List<Group> found = new ArrayList<>();
      for (Path file : ours) {
        found.addAll(ParquetJava.read(workspace(), file, FilterCompat.get(filter)));
      }
      if (inAnyOrder) {
        found.sort(Comparator.comparingLong(row -> row.getLong(0, 0)));
      }
      List<Group> expected = ParquetJava.read(workspace(), reference, FilterCompat.get(filter));
      assertThat(found.size()).as("rows where %s", filter).isEqualTo(expected.size());
      IntStream.range(0, found.size())
          .forEach(i -> assertThat(found.get(i)).hasToString(expected.get(i).toString()));
    }
  }
}
