package io.deltalayout.spark.internal.dml;

import java.util.Random;

/** Seeded UPDATE, DELETE and MERGE statements on a table {@code %1$s} of {@link #ROWS}. */
final class RandomDml {
  static final int ROW_COUNT = 1200;
  static final String ROWS = rows("range(0, %s, 1, 4)".formatted(ROW_COUNT), "id");

  private final Random random;

  RandomDml(long seed) {
    random = new Random(seed);
  }

  private static String rows(String from, String id) {
    return ("SELECT %1$s id, timestamp_seconds(1704067200 + (%1$s) * 600) ts, int(id * 7 DIV 5) v,"
            + " elt(int(pmod(%1$s, 3)) + 1, 'a', 'b', NULL) p, struct(id x, array(id) y) s FROM %2$s")
        .formatted(id, from);
  }

  /** Takes the kinds of statement in turn, so that a short run has them all. */
  String statement(int turn) {
    return switch (turn % 6) {
      case 0 -> merge(true, true, false);
      case 1 -> "UPDATE %1$s t SET " + assignment() + " WHERE " + condition("t");
      case 2 -> merge(random.nextBoolean(), random.nextBoolean(), true);
      case 3 -> "DELETE FROM %1$s t WHERE " + condition("t");
      case 4 -> merge(true, false, false);
      default -> deleteOfRepeatedMatches();
    };
  }

  private String merge(boolean matched, boolean notMatched, boolean notMatchedBySource) {
    StringBuilder sql =
        new StringBuilder("MERGE INTO %1$s t USING (" + source() + ") n ON " + on());
    if (matched) {
      sql.append(pick("", " WHEN MATCHED AND " + condition("n") + " THEN DELETE"));
      sql.append(" WHEN MATCHED").append(pick("", " AND t.v <> n.v", " AND " + condition("t")));
      sql.append(" THEN UPDATE SET ").append(pick("*", "v = t.v + n.v", assignment()));
    }
    if (notMatched) {
      sql.append(
          pick("", " WHEN NOT MATCHED AND " + condition("n") + " THEN INSERT (id) VALUES (n.id)"));
      sql.append(" WHEN NOT MATCHED").append(pick("", " AND n.v > 20")).append(" THEN INSERT *");
    }
    if (notMatchedBySource) {
      sql.append(pick("", " WHEN NOT MATCHED BY SOURCE AND pmod(t.id, 41) = 1 THEN DELETE"));
      sql.append(" WHEN NOT MATCHED BY SOURCE AND ").append(condition("t"));
      sql.append(" THEN UPDATE SET ").append(assignment());
    }
    return sql.toString();
  }

  /** The one MERGE in which several source rows may match a target row. */
  private String deleteOfRepeatedMatches() {
    return "MERGE INTO %1$s t USING (SELECT id DIV 3 * "
        + (50 + random.nextInt(50))
        + " id FROM range(40)) n ON t.id = n.id WHEN MATCHED THEN DELETE";
  }

  private String source() {
    String id = "id * " + (1 + random.nextInt(30)) + " + " + random.nextInt(ROW_COUNT);
    return rows("range(0, %s, 1, 2)".formatted(pick("1", "30", "300", "900")), id);
  }

  private String on() {
    return pick(
        "t.id = n.id",
        "t.id = n.id",
        "t.id <=> n.id AND t.ts >= n.ts",
        "t.id >= n.id AND t.id < n.id + 1");
  }

  private String assignment() {
    return pick(
        "v = t.v + 1",
        "v = (SELECT max(id) FROM range(9))",
        "s.x = -t.s.x, v = NULL",
        "p = 'c'",
        "ts = t.ts + make_dt_interval(0, int(pmod(t.id, 200)))",
        "ts = IF(t.id > 600, NULL, TIMESTAMP'2024-02-01'), p = 'a'");
  }

  private String condition(String table) {
    int from = random.nextInt(ROW_COUNT);
    return pick(
            "pmod(#.id, 17) = " + random.nextInt(17),
            "#.id BETWEEN " + from + " AND " + (from + 150),
            "#.p = 'b' AND #.v > 1000",
            "#.ts < timestamp_seconds(1704067200 + 600 * " + random.nextInt(100) + ")")
        .replace("#", table);
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
