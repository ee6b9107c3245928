package io.deltalayout.cluster;

import io.deltalayout.plan.optimize.OptimizePlanner;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimeText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** Log entries of a table with a timestamp {@code ts} and a number {@code a}. */
public final class FakeFiles {
  public static final TableColumn TS = TableColumn.of("ts", ColumnKind.TIMESTAMP);
  public static final TableColumn A = TableColumn.of("a", ColumnKind.INTEGER);
  public static final long TARGET = 1000;
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

  public final List<DataFile> files = new ArrayList<>();
  private int written;

  public DataFile add(long bytes, double fromDay, double toDay) {
    return add(bytes, fromDay, toDay, Map.of());
  }

  public DataFile add(long bytes, double fromDay, double toDay, Map<String, String> tags) {
    return add(
        bytes, stats(1000, "ts", '"' + day(fromDay) + '"', '"' + day(toDay - 1e-6) + '"'), tags);
  }

  public DataFile add(long bytes, String stats, Map<String, String> tags) {
    DataFile file =
        new DataFile("f" + ++written, bytes, written, PartitionKey.NONE, stats, 0, tags);
    files.add(file);
    return file;
  }

  public static String stats(long rows, String column, Object min, Object max) {
    return "{\"numRecords\":%s,\"minValues\":{\"%s\":%s},\"maxValues\":{\"%s\":%s}}"
        .formatted(rows, column, min, column, max);
  }

  public static String day(double day) {
    return START.plusMillis(Math.round(day * 86_400_000)).toString();
  }

  public static Goal goal(Effort effort, TableColumn... zorderBy) {
    boolean timed = zorderBy.length == 0 || List.of(zorderBy).contains(TS);
    return new Goal(
        timed ? Optional.of(TS) : Optional.empty(),
        List.of(zorderBy),
        FileSizes.of(TARGET),
        effort);
  }

  public RewritePlan plan(Goal goal) {
    return OptimizePlanner.plan(goal, files);
  }

  /** Replaces each group with full files that all span its time, and returns the bytes read. */
  public long run(RewritePlan plan) {
    for (RewriteGroup group : plan.groups()) {
      files.removeAll(group.files());
      Map<String, String> tags = group.outputTags(plan.goal());
      long count = group.outputFiles(plan.goal());
      for (int i = 0; i < count; i++) {
        add(group.bytes() / count, days(group).getMin(), days(group).getMax() + 1e-6, tags);
      }
    }
    return plan.inputBytes();
  }

  public static DoubleSummaryStatistics days(RewriteGroup group) {
    StatsReader reader = new StatsReader(List.of(TS));
    return group.files().stream()
        .map(file -> TimeRange.of(reader.read(file).columns().get(0)).orElseThrow())
        .flatMapToLong(range -> LongStream.of(range.min(), range.max()))
        .mapToDouble(micros -> (double) (micros - TimeText.epochMicros(START)) / 86_400e6)
        .summaryStatistics();
  }
}
