package io.deltalayout.parquet;

import io.deltalayout.table.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;

/** Reads and writes with parquet-java alone, as the reference for our own code. */
final class ParquetJava {
  private ParquetJava() {}

  static java.nio.file.Path local(Path file) {
    return java.nio.file.Path.of(file.toUri());
  }

  static Path write(Workspace workspace, List<Group> rows, WriterVersion version)
      throws IOException {
    Path file = DataFile.locate(workspace.root(), workspace.newDataFile(List.of()));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(local(file)))
            .withConf(workspace.hadoop())
            .withType(RandomRows.FILE)
            .withWriterVersion(version)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    }
    return file;
  }

  /**
   * The rows that pass the filter, which also skips by row groups, dictionaries and the page index.
   */
  static List<Group> read(Workspace workspace, Path file, FilterCompat.Filter filter)
      throws IOException {
    List<Group> rows = new ArrayList<>();
    try (ParquetReader<Group> reader =
        ParquetReader.builder(new GroupReadSupport(), file)
            .withConf(workspace.hadoop())
            .withFilter(filter)
            .build()) {
      for (Group row = reader.read(); row != null; row = reader.read()) {
        rows.add(row);
      }
    }
    return rows;
  }

  static List<BlockMetaData> rowGroups(Path file) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(local(file)))) {
      return reader.getRowGroups();
    }
  }

  /** Hands a file's rows to our writer, with the levels that parquet-java gave them. */
  static void replay(Path file, RowWriter writer) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(local(file)))) {
      for (PageReadStore pages = reader.readNextRowGroup();
          pages != null;
          pages = reader.readNextRowGroup()) {
        ColumnReadStoreImpl store =
            new ColumnReadStoreImpl(
                pages,
                new GroupRecordConverter(RandomRows.FILE).getRootConverter(),
                RandomRows.FILE,
                reader.getFileMetaData().getCreatedBy());
        List<ColumnReader> columns =
            RandomRows.FILE.getColumns().stream().map(store::getColumnReader).toList();
        for (long row = 0; row < pages.getRowCount(); row++) {
          for (int i = 0; i < columns.size(); i++) {
            do {
              replayEntry(columns.get(i), writer.columns().get(i));
            } while (columns.get(i).getCurrentRepetitionLevel() > 0);
          }
          writer.endRow();
        }
      }
    }
  }

  private static void replayEntry(ColumnReader from, ColumnBuffer to) {
    int level = from.getCurrentRepetitionLevel();
    if (from.getCurrentDefinitionLevel() < from.getDescriptor().getMaxDefinitionLevel()) {
      to.addAbsent(from.getCurrentDefinitionLevel(), level);
    } else {
      switch (from.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
        case BOOLEAN -> to.addNumber(from.getBoolean() ? 1 : 0, level);
        case INT32 -> to.addNumber(from.getInteger(), level);
        case INT64 -> to.addNumber(from.getLong(), level);
        case FLOAT -> to.addNumber(Float.floatToRawIntBits(from.getFloat()), level);
        case DOUBLE -> to.addNumber(Double.doubleToRawLongBits(from.getDouble()), level);
        default -> to.addBytes(from.getBinary().toByteBuffer(), level);
      }
    }
    from.consume();
  }
}
