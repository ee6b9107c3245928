package io.deltalayout.benchmarks;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import java.util.UUID;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.functions;
import scala.Option;

/** The log of an event table, partitioned by day, with any number of files and no data. */
final class EventLog {

  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  private static final String ADD =
      """
      {"add":{"path":"day=%s/part-00000-%s.c000.snappy.parquet","partitionValues":{"day":"%1$s"},\
      "size":%s,"modificationTime":%s,"dataChange":true,"stats":"%s"}}
      """;
  private static final String STATS =
      """
      {"numRecords":%s,"minValues":%s,"maxValues":%s,"nullCount":{"event_id":0,"ts":0,"user_id":0,\
      "campaign_id":0,"action":0,"country":0,"price":0,"duration_ms":0,"url":0,"session":0}}""";
  private static final String BOUNDS =
      """
      {"event_id":%s,"ts":"%s","user_id":%s,"campaign_id":%s,"action":"%s","country":"c%s",\
      "price":%s.5,"duration_ms":%s,"url":"https://shop.example/%s/item/","session":"%s"}""";

  private EventLog() {}

  /** Stock Delta makes the table, and the checkpoint that then holds all its files. */
  static Path write(Bench bench, int files, int mostDays) throws IOException {
    Path table = bench.newFolder();
    Events.REFERENCE
        .days(bench.stock(), 0, 1)
        .limit(0)
        .withColumn("day", functions.expr("to_date(ts)"))
        .write()
        .format("delta")
        .partitionBy("day")
        .save(table.toString());
    int days = Math.min(mostDays, Math.max(1, files / Events.FILES_PER_DAY));
    Duration each = Duration.ofDays(days).dividedBy(files);
    Random random = new Random(1);
    try (Writer commit =
        Files.newBufferedWriter(table.resolve("_delta_log/" + "0".repeat(19) + "1.json"))) {
      for (int file = 0; file < files; file++) {
        commit.write(add(file, START.plus(each.multipliedBy(file)), each, random));
      }
    }
    DeltaLog.clearCache();
    DeltaLog log = DeltaLog.forTable(bench.stock(), table.toString());
    log.checkpoint(log.unsafeVolatileSnapshot(), Option.empty());
    DeltaLog.clearCache();
    return table;
  }

  private static String add(long file, Instant from, Duration length, Random random) {
    Instant to = from.plus(length).minusMillis(1);
    String stats =
        STATS.formatted(
            3_000_000 + random.nextInt(1_000_000),
            bounds(file * 4_000_000, from, 0, "buy", random),
            bounds(file * 4_000_000 + 3_999_999, to, 1, "view", random));
    return ADD.formatted(
        LocalDate.ofInstant(from, ZoneOffset.UTC),
        new UUID(random.nextLong(), random.nextLong()),
        150_000_000 + random.nextInt(100_000_000),
        to.toEpochMilli(),
        stats.replace("\"", "\\\""));
  }

  /**
   * @param end 0 for the minima and 1 for the maxima
   */
  private static String bounds(long id, Instant time, int end, String action, Random random) {
    return BOUNDS.formatted(
        id,
        time.truncatedTo(ChronoUnit.MILLIS),
        end * 1_999_990 + random.nextInt(10),
        end * 4_999,
        action,
        end * 9,
        end * 999,
        end * 59_999,
        end * 99,
        (end == 0 ? "000" : "FFF") + Long.toHexString(random.nextLong() >>> 12));
  }
}
