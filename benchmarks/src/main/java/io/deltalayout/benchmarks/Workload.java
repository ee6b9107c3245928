package io.deltalayout.benchmarks;

import io.deltalayout.table.ByteSize;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** A table unlike the reference workload, with its Z-order columns and a filter for one day. */
record Workload(
    String name,
    Map<String, String> settings,
    Function<SparkSession, Dataset<Row>> rows,
    String columns,
    String day,
    long targetBytes) {
  private static final int DAYS = 6;
  private static final long TARGET = Events.REFERENCE.targetFileBytes();
  private static final Events LARGE = new Events(10 * Events.REFERENCE.rowsPerDay());
  private static final String COLUMNS = "ts, user_id, campaign_id";
  private static final String FILTER = "ts >= TIMESTAMP'2024-01-03' AND ts < TIMESTAMP'2024-01-04'";

  private static Workload events(
      String name, Map<String, String> settings, UnaryOperator<Dataset<Row>> change) {
    return new Workload(
        name,
        settings,
        spark -> change.apply(Events.REFERENCE.days(spark, 0, DAYS)),
        COLUMNS,
        FILTER,
        TARGET);
  }

  /** Those that {@code -Dworkloads=wide,nested} names, or else these. */
  static List<Workload> chosen(String... usual) {
    List<String> names =
        List.of(System.getProperty("workloads", String.join(",", usual)).split(",", -1));
    return all().stream().filter(workload -> names.contains(workload.name)).toList();
  }

  Path write(Bench bench) {
    Path table = bench.newFolder();
    SparkSession spark = bench.stock();
    settings.forEach(spark.conf()::set);
    rows.apply(spark).write().format("delta").save(table.toString());
    settings.keySet().forEach(spark.conf()::unset);
    return table;
  }

  private static List<Workload> all() {
    String[] wide =
        Stream.concat(
                Stream.of("*"),
                IntStream.range(10, 200)
                    .mapToObj(
                        i -> "pmod(xxhash64(event_id, %s), %s) AS c%s".formatted(i, i * i * i, i)))
            .toArray(String[]::new);
    String nested =
        "named_struct('page', url, 'seen', sequence(0, duration_ms % 4), 'tags', map(action, country)) AS context";
    String late = "if(event_id % 100 = 0, ts - make_dt_interval(0, 0, 0, duration_ms * 3), ts)";
    List<Workload> all = new ArrayList<>();
    all.add(events("wide", Map.of(), rows -> rows.where("event_id % 12 = 0").selectExpr(wide)));
    all.add(events("nested", Map.of(), rows -> rows.selectExpr("*", nested).drop("url")));
    all.add(events("zstd", Map.of("spark.sql.parquet.compression.codec", "zstd"), rows -> rows));
    all.add(
        events(
            "int64",
            Map.of("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"),
            rows -> rows));
    long tinyRows = Math.max(100, Events.REFERENCE.rowsPerDay() * DAYS / 3000);
    all.add(
        events(
            "many-files",
            Map.of("spark.sql.files.maxRecordsPerFile", "" + tinyRows),
            rows -> rows));
    all.add(
        events(
            "variant",
            Map.of("spark.sql.files.maxRecordsPerFile", "" + tinyRows),
            rows ->
                rows.where("event_id % 4 = 0")
                    .selectExpr(
                        "*", "parse_json(to_json(struct(action, country, price))) AS extra")));
    String defaults = "spark.databricks.delta.properties.defaults.";
    all.add(
        events(
            "tracked",
            Map.of(defaults + "enableRowTracking", "true", defaults + "columnMapping.mode", "id"),
            rows -> rows));
    all.add(events("tiny", Map.of(), rows -> rows.where("event_id % 2400 = 0").coalesce(2)));
    all.add(
        events(
            "strings",
            Map.of(),
            rows ->
                rows.where("event_id % 4 = 0")
                    .selectExpr(
                        "*", "repeat(sha2(session, 256), 4) body", "concat(url, session) link")));
    all.add(events("late", Map.of(), rows -> rows.withColumn("ts", functions.expr(late))));
    all.add(
        new Workload(
            "large",
            Map.of(),
            spark -> LARGE.days(spark, 0, Events.DAYS),
            COLUMNS,
            FILTER,
            LARGE.targetFileBytes()));
    String flights = System.getProperty("flights");
    if (flights != null) {
      all.add(
          new Workload(
              "flights",
              Map.of(),
              spark ->
                  spark
                      .read()
                      .parquet(flights)
                      .repartitionByRange(96, functions.col("departed_at")),
              "departed_at, carrier, dest",
              "departed_at >= TIMESTAMP'2013-06-15' AND departed_at < TIMESTAMP'2013-06-16'",
              ByteSize.MB));
    }
    return all;
  }
}
