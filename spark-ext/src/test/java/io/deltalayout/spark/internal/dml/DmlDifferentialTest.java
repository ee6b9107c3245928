package io.deltalayout.spark.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** For a longer run, pass {@code -Ddml.statements=60 -Ddml.seed=7}. */
@Tag("slow")
class DmlDifferentialTest {
  private static final int STATEMENTS = Integer.getInteger("dml.statements", 3);
  private static final long SEED = Long.getLong("dml.seed", 1);

  private static final String VECTORS = "delta.enableDeletionVectors = true";
  private static final String MAPPED =
      "delta.enableRowTracking = true, delta.columnMapping.mode = 'name'";

  private static final List<String> BROADCAST_BELOW = List.of("8k", "10m", "10m", "-1", "-1");

  private final Session ours = Session.layout();
  private final Session stock = Session.stock();

  static Stream<Arguments> tables() {
    return Stream.of(
        Arguments.of(0, "", true, "layout.clustering = true"),
        Arguments.of(3, "PARTITIONED BY (p)", true, MAPPED),
        Arguments.of(6, "", true, VECTORS + ", " + MAPPED),
        Arguments.of(18, "", false, VECTORS + ", " + MAPPED),
        Arguments.of(12, "PARTITIONED BY (p)", false, "delta.autoOptimize.optimizeWrite = true"));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void matchesStockDelta(int firstTurn, String partitioning, boolean feed, String properties) {
    for (Session db : List.of(ours, stock)) {
      db.run(
          "CREATE TABLE t USING delta %s TBLPROPERTIES (%s) AS %s"
              .formatted(partitioning, properties, RandomDml.ROWS),
          "ALTER TABLE t SET TBLPROPERTIES (delta.enableChangeDataFeed = " + feed + ")");
    }
    RandomDml dml = new RandomDml(SEED * 100 + firstTurn);
    for (int turn = firstTurn; turn < firstTurn + STATEMENTS; turn++) {
      for (Session db : List.of(ours, stock)) {
        db.run("SET spark.sql.autoBroadcastJoinThreshold = " + BROADCAST_BELOW.get(turn % 5));
        db.run("SET spark.sql.adaptive.enabled = " + (turn % 7 != 4));
      }
      assertSame(dml.statement(turn).formatted("t"));
    }
    assertSame("SELECT * FROM t");
    List.of(ours, stock)
        .forEach(db -> db.sql("DESCRIBE HISTORY t").createOrReplaceTempView("history"));
    // Rows copied depend on which rows share a file, which is just what differs.
    assertSame(
        "SELECT version, operation, array_sort(map_entries(map_filter(operationMetrics, (k, v) ->"
            + " k RLIKE 'Rows' AND k NOT RLIKE 'Copied|Output' OR version = 2 AND k RLIKE 'Rows')))"
            + " FROM history");
    if (feed) {
      assertSame(
          "SELECT id, ts, v, p, s, _change_type, _commit_version FROM table_changes('t', 2)");
    }
  }

  private void assertSame(String statement) {
    assertThat(ours.rows(statement)).as(statement).isEqualTo(stock.rows(statement));
  }
}
