package io.deltalayout.parquet;

import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.Value;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * One column of one new row group, waiting in the spill.
 *
 * @param nullRows how many rows have NULL for the table's column
 */
record EncodedChunk(
    ColumnDescriptor column,
    Optional<PageSpill.Page> dictionary,
    int dictionarySize,
    List<Data> pages,
    long nullRows) {

  record Data(
      PageSpill.Page bytes, int entries, int rows, boolean isById, Statistics<?> statistics) {}

  // The spelling of format version 1, which Spark writes too and so every reader knows.
  @SuppressWarnings("deprecation")
  void writeTo(ParquetFileWriter writer, PageSpill spill) throws IOException {

    Encoding byId = Encoding.PLAIN_DICTIONARY;
    writer.startColumn(column, pages.stream().mapToLong(Data::entries).sum(), spill.codec());
    if (dictionary.isPresent()) {
      PageSpill.Page page = dictionary.get();
      writer.writeDictionaryPage(
          new DictionaryPage(spill.read(page), page.uncompressedBytes(), dictionarySize, byId));
    }
    for (Data page : pages) {
      BytesInput bytes = spill.read(page.bytes);
      int size = page.bytes.uncompressedBytes();
      Encoding values = page.isById ? byId : Encoding.PLAIN;
      writer.writeDataPage(
          page.entries,
          size,
          bytes,
          page.statistics,
          page.rows,
          Encoding.RLE,
          Encoding.RLE,
          values);
    }
    writer.endColumn();
  }

  /** What Delta's log says of a file that has these chunks for each leaf. */
  static Map<TableColumn, LoggedStats> summaries(
      List<FileSchema.Leaf> leaves, List<List<EncodedChunk>> chunks, StatsFormat format) {
    Set<TableColumn> wanted = new HashSet<>(format.columns());
    Map<TableColumn, LoggedStats> stats = new HashMap<>();
    for (int i = 0; i < leaves.size(); i++) {
      TableColumn column = leaves.get(i).column();
      if (wanted.remove(column)) {
        stats.put(column, format.shortened(summary(column, chunks.get(i))));
      }
    }
    return stats;
  }

  private static LoggedStats summary(TableColumn column, List<EncodedChunk> chunks) {
    OptionalLong nulls = OptionalLong.of(chunks.stream().mapToLong(EncodedChunk::nullRows).sum());
    PrimitiveType type = chunks.get(0).column.getPrimitiveType();
    Statistics<?> all = Statistics.createStats(type);
    chunks.forEach(chunk -> chunk.pages.forEach(page -> all.mergeStatistics(page.statistics)));
    if (!column.type().hasBounds() || !all.hasNonNullValue()) {
      return new LoggedStats(Optional.empty(), Optional.empty(), nulls);
    }
    return new LoggedStats(
        Optional.of(value(all.genericGetMin(), type)),
        Optional.of(value(all.genericGetMax(), type)),
        nulls);
  }

  private static Value value(Object bound, PrimitiveType type) {
    if (type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
      BigInteger unscaled =
          bound instanceof Binary bytes
              ? new BigInteger(bytes.getBytes())
              : BigInteger.valueOf(((Number) bound).longValue());
      return new Value.Decimal(new BigDecimal(unscaled, decimal.getScale()));
    } else if (bound instanceof Binary text) {
      return new Value.Text(text.toStringUsingUTF8());
    } else if (bound instanceof Float || bound instanceof Double) {
      return new Value.Real(((Number) bound).doubleValue());
    }
    return new Value.Whole(((Number) bound).longValue());
  }
}
