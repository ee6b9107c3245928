package io.deltalayout.spark.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.testing.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** Mangles statements at random, seeded. Ours fail cleanly, and everyone else's parse as before. */
class GrammarFuzzTest {
  private static final List<String> OURS =
      List.of(
          "COPY PARTITIONS FROM db . `s$20240301` VERSION AS OF 3 TO t WHERE p IN ( 1 , 2 ) OPTIONS ( mode = 'append' )",
          "DRY RUN ALTER TABLE t EXPIRE PARTITIONS",
          "ALTER TABLE t PARTITIONED BY ( days ( ts ) , r ) FROM c FORCE",
          "ALTER TABLE delta . `/a` DROP LAYOUT",
          "INSERT OVERWRITE t PARTITION ( hours ( ts ) , r ) SELECT 1");
  private static final List<String> STOCK =
      List.of(
          "/* COPY PARTITIONS */ SELECT dry , run FROM copy WHERE a = :p AND b = ? -- ;",
          "ALTER TABLE t DROP COLUMN layout",
          "ALTER TABLE t DROP IF EXISTS PARTITION ( expire = 1 )",
          "INSERT OVERWRITE TABLE t PARTITION ( days = 1 , hours ) SELECT days ( 1 ) CLUSTER BY a",
          "CREATE TABLE t USING parquet PARTITIONED BY ( a ) AS SELECT '${x}' a CLUSTER BY a",
          "OPTIMIZE t WHERE a = 'DRY RUN' ZORDER BY ( b )",
          "VACUUM t RETAIN 200 HOURS DRY RUN");
  private static final List<String> NOISE =
      List.of(
          "(",
          ")",
          "'",
          "`",
          ";",
          ",",
          ".",
          "/*",
          "--",
          "\n",
          "é",
          "🙂",
          "99999999999999999999",
          "NULL",
          "\\");

  private final Random random = new Random(7);
  private final Session layout = Session.layout();
  private final Session stock = Session.stock();

  @Test
  void aMangledStatementOfOursParsesOrGetsASyntaxError() {
    for (String statement : mangled(OURS, 300)) {
      Throwable failure =
          Assertions.catchThrowable(
              () -> layout.spark().sessionState().sqlParser().parsePlan(statement));
      if (failure != null) {
        assertThat(failure)
            .as(statement)
            .isInstanceOfAny(LayoutException.class, AnalysisException.class);
      }
    }
  }

  @Test
  void stockSqlParsesExactlyAsWithoutUs() {
    for (String statement : Stream.concat(STOCK.stream(), mangled(STOCK, 100).stream()).toList()) {
      Optional<String> expected = parsed(stock, statement);
      if (expected.isPresent()) {
        assertThat(parsed(layout, statement)).as(statement).isEqualTo(expected);
      }
    }
  }

  @Test
  void parametersBindAsWithoutUs() {
    for (Session db : List.of(stock, layout)) {
      // Delta's parser does not hand on what Spark 4.1 substitutes by default.
      db.run(
          "SET spark.sql.legacy.parameterSubstitution.constantsOnly = true",
          "CREATE TABLE t USING delta AS SELECT 1 id, 'a' s");
      db.spark()
          .sql(
              "INSERT INTO t VALUES (:id, :s) -- :unused ?",
              Map.<String, Object>of("id", 2, "s", "'; DRY RUN"));

      assertThat(
              Session.rows(
                  db.spark().sql("SELECT s /* ? */ FROM t WHERE id = ?", new Object[] {2})))
          .containsExactly("'; DRY RUN");
    }
  }

  private static Optional<String> parsed(Session session, String statement) {
    try {
      return Optional.of(
          session
              .spark()
              .sessionState()
              .sqlParser()
              .parsePlan(statement)
              .toString()
              .replaceAll("#\\d+|_\\d+", ""));
    } catch (Exception refused) {
      return Optional.empty();
    }
  }

  private List<String> mangled(List<String> statements, int copiesOfEach) {
    List<String> all = new ArrayList<>();
    for (String statement : statements) {
      for (int copy = 0; copy < copiesOfEach; copy++) {
        List<String> words = new ArrayList<>(List.of(statement.split(" ", -1)));
        int at = random.nextInt(words.size());
        switch (random.nextInt(4)) {
          case 0 -> words.remove(at);
          case 1 -> words.add(at, NOISE.get(random.nextInt(NOISE.size())));
          case 2 -> words.subList(at, words.size()).clear();
          default -> Collections.swap(words, at, random.nextInt(words.size()));
        }
        all.add(String.join(" ", words));
      }
    }
    return all;
  }
}
