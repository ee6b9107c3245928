package io.deltalayout.advisor.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryFileTest {
  private static final Instant NOW = Instant.parse("2024-03-10T12:00:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          5 < a => a GREATER 5
          WHERE a BETWEEN -1 AND 2L and b.c == 'it''s' => a AT_LEAST -1 & a AT_MOST 2 & b.c EQUAL it's
          `a b` IN (1, 2) OR c <=> "x;y" => ((a b EQUAL 1 | a b EQUAL 2) | c EQUAL x;y)
          CAST(ts AS DATE) = DATE '2024-01-01' => day ts EQUAL 2024-01-01
          ts::date = '2024-01-01'::date => day ts EQUAL 2024-01-01
          ts >= current_date() - INTERVAL 7 DAYS => ts AT_LEAST 2024-03-03T00:00:00Z
          ts >= date_sub(current_date, 1) => ts AT_LEAST 2024-03-09T00:00:00Z
          ts > now() - interval '2 hours' => ts GREATER 2024-03-10T10:00:00Z
          a = ? AND b = :b AND c = '{{ ds }}' AND d = ${d} => a EQUAL ? & b EQUAL ? & c EQUAL ? & d EQUAL ?
          a = 1 AND lower(b) = 'x' AND c NOT IN (1) AND NOT d = 2 => a EQUAL 1 & other & other & other
          a = 1 AND CASE WHEN b = 1 AND c = 2 THEN 1 END = 1 => a EQUAL 1 & other
          """)
  void readsFilters(String filter, String expected) {
    assertThat(Shown.scans(QueryFile.parse(filter, NOW))).containsExactly(": " + expected);
  }

  @Test
  void givesEachTableOfAQueryItsFilter() {
    String sql =
        """
        WITH recent AS (SELECT extract(year FROM ts) FROM db.events WHERE ts > '2024-01-01')
        SELECT * FROM recent r JOIN delta.`/data/users` AS u ON r.id = u.id
        WHERE u.country = 'NZ' GROUP BY a, b
        UNION ALL
        SELECT * FROM a, b;
        UPDATE t SET x = 1, y = 2 WHERE id = 3; delete from t where id in (select id from old)
        """;
    assertThat(Shown.scans(QueryFile.parse(sql, NOW)))
        .containsExactly(
            "db.events: ts GREATER 2024-01-01",
            "recent: u.country EQUAL NZ",
            "/data/users: u.country EQUAL NZ",
            "a:",
            "b:",
            "t: id EQUAL 3",
            "t: other",
            "old:");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void readsAFileAsPeopleSaveIt(String lineEnd) {
    String text =
        """
        \uFEFF-- Monday's dashboard
        # another comment
        select *
          from t /* no; really */
         where a = 1
           and b = 2

        SELECT * FROM t
        c = 3 AND
          d = 4
        what's this (
        e = 5;;
        """;
    Workload workload = QueryFile.parse(text.replace("\n", lineEnd), NOW);
    assertThat(Shown.scans(workload))
        .containsExactly(
            "t: a EQUAL 1 & b EQUAL 2", "t:", ": c EQUAL 3 & d EQUAL 4", ": e EQUAL 5");
    assertThat(workload.unparsed()).containsExactly("line 11: what's this (");
  }

  @Test
  void survivesAnyText() {
    List<String> pieces =
        List.of(
            "(", ")", "select", "from", "where", "a", "=", "-", "'", "1", "in", "between", "and",
            "or", ",", ".", "\n", "cast", "::", "date", "+");
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      String text =
          "a "
              + random
                  .ints(12, 0, pieces.size())
                  .mapToObj(pieces::get)
                  .collect(Collectors.joining(" "));
      Workload workload = QueryFile.parse(text, NOW);
      assertThat(workload.scans().size() + workload.unparsed().size()).as(text).isPositive();
    }
    assertThat(QueryFile.parse("(".repeat(50_000) + ")".repeat(50_000), NOW).unparsed()).hasSize(1);
  }

  @Test
  void readsTheFiltersThatSparkPrints() {
    String printed =
        "[isnotnull(ts#1), (ts#1 >= 2024-01-01 00:00:00), (cast(ts#1 as date) = 2024-01-02),"
            + " ((a b#2L.c = -5) OR (s#3 = x, y)), id#4L IN (1,2), k#5 INSET 3, 4, (length(s#3) > 1)]";
    assertThat(Shown.condition(PlanFilters.parse(printed, NOW)))
        .isEqualTo(
            "ts AT_LEAST 2024-01-01 00:00:00 & day ts EQUAL 2024-01-02 & (a b.c EQUAL -5 | s EQUAL x, y)"
                + " & (id EQUAL 1 | id EQUAL 2) & (k EQUAL 3 | k EQUAL 4) & other");
  }
}
