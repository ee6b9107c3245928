package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.cluster.ZCurve;
import io.deltalayout.parquet.RowOrder;
import io.deltalayout.parquet.SortKeys;
import io.deltalayout.table.TableColumn;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.functions;

/** Finds the cell of a {@link ZCurve} for the rows of a DataFrame. */
final class RowCells implements UDF1<Row, Integer> {
  private static final long serialVersionUID = 1L;

  // Together these bound what the driver holds.
  private static final int MAX_SAMPLE_ROWS = 200_000;
  private static final int MAX_KEY_BYTES = 256;

  /** For each key column, its sample's byte strings in order. */
  private final byte[][][] ranked;

  private final ZCurve curve;

  private RowCells(CurveSpec spec, List<Row> sample, long rows) {
    ranked = new byte[spec.keys().size()][][];
    long[][] keys = new long[ranked.length][];
    for (int i = 0; i < ranked.length; i++) {
      int column = i;
      ranked[i] =
          sample.stream()
              .map(row -> row.get(column))
              .filter(byte[].class::isInstance)
              .map(byte[].class::cast)
              .sorted(Arrays::compareUnsigned)
              .toArray(byte[][]::new);
      keys[i] = sample.stream().mapToLong(row -> sortKey(row, column)).toArray();
    }
    curve = spec.draw(keys, rows);
  }

  static RowCells draw(Dataset<Row> data, long rows, CurveSpec spec) {
    double share = (double) Math.min(MAX_SAMPLE_ROWS, spec.sampleRows(rows)) / (double) rows;
    return new RowCells(spec, data.select(keys(spec)).sample(share, 0).collectAsList(), rows);
  }

  /** The key columns as longs, doubles, bytes or local times, in an order that is the column's. */
  static Column[] keys(CurveSpec spec) {
    return spec.keys().stream().map(RowCells::key).toArray(Column[]::new);
  }

  private static Column key(TableColumn key) {
    Column value = functions.col(key.sqlName());
    return switch (key.type()) {
      case BOOLEAN, INTEGER -> value.cast("long");
      case FLOAT, DOUBLE, DECIMAL -> value.cast("double");
      case DATE -> functions.unix_date(value).cast("long");
      case TIMESTAMP -> functions.unix_micros(value);
      case STRING, BINARY -> functions.substring(value.cast("binary"), 1, MAX_KEY_BYTES);
      case TIMESTAMP_NTZ, OTHER -> value;
    };
  }

  /** For each cell, the number of its file. */
  int[] files() {
    int[] files =
        curve.starts().stream().mapToInt(start -> start == RowOrder.Start.FILE ? 1 : 0).toArray();
    files[0] = 0;
    Arrays.parallelPrefix(files, Integer::sum);
    return files;
  }

  @Override
  public Integer call(Row keys) {
    long[][] row = new long[ranked.length][1];
    for (int i = 0; i < ranked.length; i++) {
      row[i][0] = sortKey(keys, i);
    }
    return curve.cellsOf(row, 1)[0];
  }

  private long sortKey(Row keys, int column) {
    Object value = keys.get(column);
    if (value instanceof Long whole) {
      return whole;
    } else if (value instanceof Double real) {
      return SortKeys.ofReal(real);
    } else if (value instanceof byte[] bytes) {
      return SortKeys.ofRank(Arrays.binarySearch(ranked[column], bytes, Arrays::compareUnsigned));
    } else if (value instanceof LocalDateTime time) {
      return DateTimeUtils.localDateTimeToMicros(time);
    }
    return SortKeys.NULL;
  }
}
