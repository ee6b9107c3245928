package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Plays random statements on an hourly table of ours, and on a stock table that shows the
 * partition's time as an ordinary column. The hours span the night on which New York's clocks go
 * back.
 */
class PartitioningDifferentialTest {
  private static final Instant FIRST_HOUR = Instant.parse("2024-11-02T22:00:00Z");
  private static final List<String> ZONES =
      List.of("UTC", "America/New_York", "Asia/Kathmandu", "Pacific/Kiritimati");
  private static final int STEPS = Integer.getInteger("steps", 10);

  private final TimeZone jvmZone = TimeZone.getDefault();
  private final Session ours = Session.layout();
  private final Session stock = Session.stock();
  private Random random = new Random(0);

  @AfterEach
  void restoreTheJvmZone() {
    TimeZone.setDefault(jvmZone);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void bothTablesAlwaysAgree(long seed) {
    random = new Random(seed);
    ours.run(
        "CREATE TABLE t (id INT, v INT) USING delta PARTITIONED BY (hours(_PARTITIONTIME)) TBLPROPERTIES ('delta.enableDeletionVectors' = '%s')"
            .formatted(seed % 2 == 0));
    stock.run("CREATE TABLE t (id INT, v INT, _PARTITIONTIME TIMESTAMP) USING delta");
    both("INSERT INTO t (id, v, _PARTITIONTIME) " + rows(0, 30));

    for (int step = 1; step <= STEPS; step++) {
      TimeZone.setDefault(TimeZone.getTimeZone(pick(ZONES)));
      ours.run("SET TIME ZONE '%s'".formatted(pick(ZONES)));
      change((int) (step + seed) % 7, step);

      String query =
          "SELECT id, v, unix_seconds(_PARTITIONTIME), IF(%1$s, 1, 0) FROM t WHERE %2$s OR id < 0"
              .formatted(filter(), filter());
      assertThat(ours.rows(query))
          .as("step %s: %s", step, query)
          .isEqualTo(stock.rows(visible(query)));
    }
    String everything = "SELECT id, v, unix_seconds(_PARTITIONTIME) FROM t";
    assertThat(ours.rows(everything)).isNotEmpty().isEqualTo(stock.rows(everything));
  }

  private void change(int kind, int step) {
    Instant hour = hour();
    String decorated = "`t$%s`".formatted(TimePartition.holding(hour, PartitionUnit.HOURS).id());
    String inHour = "_PARTITIONTIME = " + literal(hour);
    switch (kind) {
      case 0 -> both("INSERT INTO t (id, v, _PARTITIONTIME) " + rows(step * 100, 8));
      case 1 -> both("UPDATE t SET v = v + 1 WHERE " + filter());
      case 2 -> both("DELETE FROM t WHERE (%s) AND id %% 3 = %s".formatted(filter(), step % 3));
      case 3 -> {
        ours.run("INSERT OVERWRITE %s VALUES (%s, 0)".formatted(decorated, step * 100));
        stock.run(
            "INSERT INTO t REPLACE WHERE %s VALUES (%s, 0, %s)"
                .formatted(inHour, step * 100, literal(hour)));
      }
      case 4 ->
          both(
              "UPDATE t SET _PARTITIONTIME = %s WHERE id %% 5 = %s"
                  .formatted(literal(hour), step % 5));
      case 5 -> {
        ours.run("DELETE FROM " + decorated);
        stock.run("DELETE FROM t WHERE " + inHour);
      }
      default ->
          both(
              "MERGE INTO t USING (%s AS s(id, v, at)) s ON t.id = s.id WHEN MATCHED AND %s THEN UPDATE SET v = -1 WHEN NOT MATCHED THEN INSERT (id, v, _PARTITIONTIME) VALUES (id, v, at)"
                  .formatted(rows(24, 12), filter()));
    }
  }

  private void both(String statement) {
    ours.run(statement);
    stock.run(visible(statement));
  }

  /** The stock session stays in UTC, where its dates mean what ours mean in every zone. */
  private static String visible(String statement) {
    return statement.replace("_PARTITIONDATE", "date(_PARTITIONTIME)");
  }

  private String rows(int firstId, int count) {
    return IntStream.range(firstId, firstId + count)
        .mapToObj(id -> "(%s, 0, %s)".formatted(id, literal(hour())))
        .collect(Collectors.joining(", ", "VALUES ", ""));
  }

  private String filter() {
    String day = "'2024-11-0%s'".formatted(2 + random.nextInt(2));
    String operator = pick(List.of("=", "<", "<=", ">", ">=", "!="));
    return pick(
        List.of(
            "_PARTITIONTIME %s %s".formatted(operator, literal(hour())),
            "_PARTITIONTIME %s %s".formatted(operator, day),
            "DATE %s %s _PARTITIONTIME".formatted(day, operator),
            "_PARTITIONDATE %s %s".formatted(operator, day),
            "_PARTITIONTIME IN (%s, %s, DATE %s)".formatted(literal(hour()), literal(hour()), day),
            "_PARTITIONTIME NOT BETWEEN %s AND %s".formatted(day, literal(hour()))));
  }

  private Instant hour() {
    return FIRST_HOUR.plus(Duration.ofHours(random.nextInt(10)));
  }

  private static String literal(Instant time) {
    return "TIMESTAMP '%s'".formatted(time);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
