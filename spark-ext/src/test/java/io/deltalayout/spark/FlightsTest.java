package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.spark.testing.SharedData;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** The main job, end to end, on a year of real flights. */
class FlightsTest {
  private static final String DIGEST =
      "SELECT count(*), sum(hash(carrier, flight, flight_date, departed_at, dep_delay, tailnum)) FROM ";

  private final Session db = Session.layout();

  @Test
  void ingestsCorrectsOptimizesAndAdvises() {
    db.spark()
        .read()
        .parquet(SharedData.flights().toString())
        .localCheckpoint()
        .createOrReplaceTempView("raw");
    db.run(
        "CREATE TEMP VIEW corrected AS SELECT carrier, flight, flight_date, departed_at, tailnum, IF(month(flight_date) = 6, greatest(dep_delay, 0), dep_delay) dep_delay FROM raw",
        "CREATE TABLE flights USING delta PARTITIONED BY (months(_PARTITIONTIME)) AS SELECT * FROM corrected WHERE false",
        "CREATE TABLE staging LIKE flights");
    for (int month = 1; month <= 12; month++) {
      db.run(
          String.format(
              Locale.ROOT,
              "INSERT INTO `flights$2013%02d` SELECT /*+ REPARTITION(2) */ carrier, flight, flight_date, departed_at, tailnum, dep_delay FROM raw WHERE month(flight_date) = %1$d",
              month));
    }
    assertThat(db.rows(DIGEST + "flights"))
        .isEqualTo(db.rows(DIGEST + "raw"))
        .isNotEqualTo(db.rows(DIGEST + "corrected"));

    db.run("INSERT INTO `staging$201306` SELECT * FROM corrected WHERE month(flight_date) = 6");
    assertThat(
            db.sql("COPY PARTITIONS FROM staging TO flights")
                .select("partition_id", "method")
                .first()
                .mkString(" "))
        .isEqualTo("201306 link");
    db.run("OPTIMIZE flights");

    assertThat(
            db.rows(
                "SELECT count(*), max(total_files), sum(total_rows) FROM layout_partitions('flights')"))
        .containsExactly("12 | 1 | 336776");
    assertThat(db.rows("SELECT rule FROM layout_advice('flights')"))
        .contains("small-table-partitioned", "small-partitions");
    Session stock = Session.stock();
    assertThat(stock.rows(DIGEST + db.path("flights"))).isEqualTo(db.rows(DIGEST + "corrected"));
    assertThat(
            stock.rows(
                "SELECT count(*) FROM %s WHERE layout_date != trunc(flight_date, 'MM')"
                    .formatted(db.path("flights"))))
        .containsExactly("0");
  }
}
