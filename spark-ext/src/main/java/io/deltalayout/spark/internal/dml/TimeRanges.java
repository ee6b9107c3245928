package io.deltalayout.spark.internal.dml;

import io.deltalayout.cluster.TimeRange;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.stats.Bounds;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** The range of the time column in each file being rewritten. */
final class TimeRanges {

  private static final Option<String> UTC = Option.apply("UTC");

  private final TableColumn time;
  private final long[] first;
  private final long[] last;
  private final long meanRows;

  /** The files are in the order of their tasks. */
  TimeRanges(TableState table, TableColumn time, List<List<DataFile>> files) {
    this.time = time;
    Function<DataFile, List<Bounds>> reader = Bounds.reader(table, List.of(time));
    first = new long[files.size()];
    last = new long[files.size()];
    long[] rows = new long[files.size()];
    for (int i = 0; i < rows.length; i++) {
      Optional<TimeRange> range =
          files.get(i).stream()
              .flatMap(part -> TimeRange.of(reader.apply(part).get(0)).stream())
              .reduce(TimeRange::span);
      first[i] = range.map(TimeRange::min).orElse(Long.MIN_VALUE);
      last[i] = range.map(TimeRange::max).orElse(Long.MAX_VALUE);
      rows[i] = files.get(i).stream().mapToLong(part -> StatsReader.rows(part).orElse(0)).sum();
    }
    meanRows =
        (long) Arrays.stream(rows).filter(count -> count > 0).average().orElse(Long.MAX_VALUE);
  }

  long meanRows() {
    return Math.max(1, meanRows);
  }

  String topLevelName() {
    return time.path().get(0);
  }

  Column column() {
    return functions.col(time.sqlName());
  }

  /** Over rows that have file {@code i} in task {@code i}. Never NULL. */
  Column isWithinOwnFile() {
    Column file = functions.spark_partition_id();
    Column within =
        asInStats().between(functions.lit(first).apply(file), functions.lit(last).apply(file));
    return functions.coalesce(within, functions.lit(true));
  }

  private Column asInStats() {
    return switch (time.type()) {
      case INTEGER -> column();
      case DATE -> functions.unix_date(column());
      default ->
          functions.unix_micros(
              Plans.column(new Cast(Plans.expression(column()), DataTypes.TimestampType, UTC)));
    };
  }
}
