package io.deltalayout.spark.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SqlScriptTest {
  @Test
  void cutsOnlyAtSemicolonsOutsideQuotesAndComments() {
    String script =
        "\uFEFF-- first; still a comment\r\nSELECT ';', `a;b`;;\r\n\r\n/* ; */ SELECT /*+ COALESCE(1) */ 2\r\n;\r\n-- the end";

    assertThat(SqlScript.split(script))
        .containsExactly(
            new SqlScript.Part("SELECT ';', `a;b`", 2),
            new SqlScript.Part("SELECT /*+ COALESCE(1) */ 2", 4));
  }

  @Test
  void theLastStatementNeedsNoSemicolon() {
    assertThat(SqlScript.split("SELECT '🙂'; SELECT 2"))
        .map(SqlScript.Part::sql)
        .containsExactly("SELECT '🙂'", "SELECT 2");
  }
}
