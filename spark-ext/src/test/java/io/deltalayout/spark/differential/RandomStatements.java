package io.deltalayout.spark.differential;

import java.util.List;
import java.util.stream.Stream;

/** Seeded statements on a {@link RandomTable}. */
record RandomStatements(Dice dice, RandomTable table) {
  /**
   * What each side runs.
   *
   * @param isSameOperation whether the two also give the same result and metrics
   */
  record Pair(List<String> ours, List<String> stock, boolean isSameOperation) {
    static Pair of(String statement) {
      return new Pair(List.of(statement), List.of(statement), true);
    }
  }

  Pair next() {
    return switch (dice.below(12)) {
      case 0, 1 -> Pair.of("UPDATE t SET %s WHERE %s".formatted(assignment(), condition("t")));
      case 2, 3 -> Pair.of("DELETE FROM t WHERE " + condition("t"));
      case 4, 5, 6 -> Pair.of(merge());
      case 7 -> Pair.of("INSERT INTO t " + source());
      case 8 ->
          Pair.of(
              dice.pick(
                  "INSERT INTO t TABLE s",
                  "INSERT INTO t SELECT * FROM s WHERE p IS NOT NULL",
                  "INSERT INTO t REPLACE WHERE p IS NOT NULL SELECT * FROM s WHERE p IS NOT NULL"));
      case 9 ->
          table.isPartitioned() && dice.oneIn(2) && overwriteStandsForACopy()
              ? copy()
              : repartition();
      default -> maintenance();
    };
  }

  /** Stock's rewrites pad a CHAR partition's value, and its overwrite then misses those rows. */
  private boolean overwriteStandsForACopy() {
    return !table.fields().get(2).definition().startsWith("CHAR");
  }

  private Pair copy() {
    String mode = "spark.sql.sources.partitionOverwriteMode";
    return new Pair(
        List.of("COPY PARTITIONS FROM s TO t"),
        List.of("SET %s = dynamic".formatted(mode), "INSERT OVERWRITE t TABLE s", "RESET " + mode),
        false);
  }

  /** There and back, which changes no row. */
  private Pair repartition() {
    String back = table.isPartitioned() ? "PARTITIONED BY (p)" : "NOT PARTITIONED";
    // Delta would not let such a table drop its stored time column again.
    String byTime =
        table.has("ChangeDataFeed") && table.has("columnMapping")
            ? "PARTITIONED BY (k)"
            : "PARTITIONED BY (months(ts))";
    String there = dice.pick("PARTITIONED BY (k)", byTime, "NOT PARTITIONED");
    return new Pair(
        Stream.of(there, back).map("ALTER TABLE t %s FORCE"::formatted).toList(), List.of(), false);
  }

  private Pair maintenance() {
    String statement =
        dice.pick(
            "OPTIMIZE t",
            "OPTIMIZE t",
            "OPTIMIZE t ZORDER BY (ts, k)",
            "OPTIMIZE t ZORDER BY (k, id)",
            "REORG TABLE t APPLY (PURGE)");
    return new Pair(List.of(statement), List.of(statement), false);
  }

  private String merge() {
    StringBuilder sql =
        new StringBuilder(
            "MERGE INTO t USING (%s) n ON %s"
                .formatted(
                    source(),
                    dice.pick(
                        "t.id = n.id",
                        "t.id = n.id",
                        "t.id <=> n.id AND t.ts >= n.ts",
                        "t.id = n.id AND t.k = n.k")));
    boolean matched = !dice.oneIn(6);
    if (matched) {
      sql.append(dice.pick("", " WHEN MATCHED AND " + condition("n") + " THEN DELETE"));
      sql.append(" WHEN MATCHED")
          .append(dice.pick("", " AND " + condition("t")))
          .append(" THEN UPDATE SET ")
          .append(dice.pick("*", "*", assignment()));
    }
    if (!matched || dice.oneIn(2)) {
      sql.append(
              dice.pick(
                  "",
                  " WHEN NOT MATCHED AND " + condition("n") + " THEN INSERT (id) VALUES (n.id)"))
          .append(" WHEN NOT MATCHED THEN INSERT *");
    }
    if (dice.oneIn(4)) {
      sql.append(" WHEN NOT MATCHED BY SOURCE AND ")
          .append(condition("t"))
          .append(" THEN ")
          .append(dice.pick("DELETE", "UPDATE SET " + assignment()));
    }
    return sql.toString();
  }

  private String source() {
    return table.rows(
        "n * %s + %s".formatted(1 + dice.below(20), dice.below(RandomTable.ROWS)),
        Integer.parseInt(dice.pick("1", "40", "400")),
        2);
  }

  private String assignment() {
    List<RandomTable.Field> fields = table.fields();
    RandomTable.Field any = fields.get(4 + dice.below(fields.size() - 4));
    String value =
        any.name().startsWith("x") ? any.value().replaceAll("\\bid\\b", "(t.id + 1)") : "NULL";
    return dice.pick(
        any.name() + " = " + value,
        any.name() + " = " + value,
        "k = (t.k + 1) % 3",
        "k = (SELECT int(max(id)) FROM range(3))",
        "p = " + fields.get(2).value().replaceAll("\\bid\\b", "(t.id + 801)"),
        "ts = t.ts + make_dt_interval(0, int(t.id % 200))",
        "ts = IF(t.id > 900, NULL, TIMESTAMP '2024-02-01'), k = 0");
  }

  String condition(String alias) {
    int from = dice.below(RandomTable.ROWS);
    return dice.pick(
            "#.id % 17 = " + dice.below(17),
            "#.id BETWEEN " + from + " AND " + (from + 150),
            "#.id = " + from,
            "#.k = 1 AND #.c0 IS NULL",
            "#.id > " + from + " AND #.c1 IS NOT NULL AND #.k = 2",
            "#.ts < timestamp_seconds(1704067200 + 600 * " + dice.below(300) + ")")
        .replace("#", alias);
  }
}
