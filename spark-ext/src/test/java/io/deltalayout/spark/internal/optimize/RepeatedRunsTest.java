package io.deltalayout.spark.internal.optimize;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pass {@code -Drounds=30} for a longer life than the usual few appends. */
class RepeatedRunsTest {
  private static final int HOUR = 3600;

  private final Session db = Session.layout();

  @ParameterizedTest
  @ValueSource(strings = {"", "ts, a", "a"})
  void everyRunLeavesTheNextNothingToDo(String zorderBy) {
    db.run(
        "CREATE TABLE t (ts TIMESTAMP, a BIGINT, pad STRING) USING delta TBLPROPERTIES ('layout.targetFileSize' = '24kb')");
    String optimize = zorderBy.isEmpty() ? "OPTIMIZE t" : "OPTIMIZE t ZORDER BY (" + zorderBy + ")";
    Random random = new Random(7);
    long rows = 0;
    for (int round = 0; round < Integer.getInteger("rounds", 3); round++) {
      int count = 50 + random.nextInt(4000);
      int mostLate = HOUR << random.nextInt(12);
      db.run(
          ("INSERT INTO t SELECT if(id % 97 = 0, NULL, timestamp_seconds(1704067200 + id * 60"
                  + " - if(id % 50 = 0, pmod(xxhash64(id), "
                  + mostLate
                  + "), 0))), pmod(xxhash64(id), 1000), hex(xxhash64(id, 1))")
              + " FROM range(%s, %s, 1, %s)".formatted(rows, rows + count, 2 + random.nextInt(6)));
      rows += count;

      db.run(optimize);

      assertThat(db.rows("DRY RUN " + optimize)).as("round " + round).isEmpty();
    }
    assertThat(db.rows("SELECT count(*), sum(hash(pad)) FROM t"))
        .isEqualTo(
            db.rows("SELECT count(*), sum(hash(hex(xxhash64(id, 1)))) FROM range(" + rows + ")"));
  }
}
