package io.deltalayout.benchmarks;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The reference workload: daily appends of web events from 2024-01-01, four files a day. */
record Events(long rowsPerDay) {
  static final int DAYS = 30;
  static final int FILES_PER_DAY = 4;
  static final Events REFERENCE = new Events(Math.round(400_000 * Bench.SCALE));

  /** 16 MB on the reference size, so that any scale has about as many files. */
  long targetFileBytes() {
    return Math.max(64L << 10, (16L << 20) * rowsPerDay / 400_000);
  }

  Dataset<Row> days(SparkSession spark, int first, int count) {
    return spark
        .range(first * rowsPerDay, (first + count) * rowsPerDay, 1, count * FILES_PER_DAY)
        .selectExpr(
            "id AS event_id",
            ("timestamp_micros(1704067200000000 + CAST(id * (86400e6 / %s) AS BIGINT)"
                    + " + pmod(xxhash64(id, 0), 60000000)) AS ts")
                .formatted(rowsPerDay),
            "pmod(xxhash64(id, 1), 2000000) AS user_id",
            "CAST(pow(pmod(xxhash64(id, 2), 1000000) / 1e6, 2) * 5000 AS INT) AS campaign_id",
            "elt(1 + int(pmod(xxhash64(id, 3), 4)), 'view', 'click', 'cart', 'buy') AS action",
            "concat('c', pmod(xxhash64(id, 4), 60)) AS country",
            "pmod(xxhash64(id, 5), 100000) / 100D AS price",
            "int(pmod(xxhash64(id, 6), 60000)) AS duration_ms",
            "concat('https://shop.example/', pmod(xxhash64(id, 7), 300), '/item/',"
                + " pmod(xxhash64(id, 8), 5000)) AS url",
            "hex(xxhash64(id, 9)) AS session");
  }

  void append(SparkSession spark, Path table, int day) {
    days(spark, day, 1).write().format("delta").mode("append").save(table.toString());
  }

  /** An unpartitioned table with one commit a day. */
  Path table(Bench bench) {
    Path table = bench.newFolder();
    for (int day = 0; day < DAYS; day++) {
      append(bench.stock(), table, day);
    }
    return table;
  }
}
