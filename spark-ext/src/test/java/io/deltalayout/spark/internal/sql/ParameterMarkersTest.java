package io.deltalayout.spark.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParameterMarkersTest {
  private final Session db = Session.layout();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bindInSparksStatementsAndOurs(boolean constantsOnly) {
    db.run(
        "SET spark.sql.legacy.parameterSubstitution.constantsOnly = " + constantsOnly,
        "CREATE TABLE s USING delta PARTITIONED BY (version) AS SELECT id, string(id % 3) version FROM range(6)",
        "CREATE TABLE t LIKE s");
    String text = "it's ${spark.master} :p ?";
    assertThat(Session.rows(db.spark().sql("SELECT :p", Map.<String, Object>of("p", text))))
        .containsExactly(text);
    db.spark()
        .sql(
            "COPY PARTITIONS FROM s TO t WHERE version IN (:p, :q, ':p')",
            Map.<String, Object>of("p", "1", "q", text));
    db.spark()
        .sql(
            "COPY PARTITIONS FROM s TO t WHERE version > ? AND version < ?",
            new Object[] {"1", "3"});
    assertThat(db.rows("SELECT id FROM t")).containsExactly("1", "2", "4", "5");
    assertThat(
            Session.rows(
                db.spark()
                    .sql(
                        "DRY RUN SELECT * FROM s WHERE version = :p",
                        Map.<String, Object>of("p", "1"))
                    .select("scan_partitions")))
        .containsExactly("1");
    db.assertRefuses("COPY PARTITIONS FROM s TO t WHERE version = :p")
        .hasMessageContaining("UNBOUND_SQL_PARAMETER");
  }

  @Test
  void bindInDeltasStatements() {
    Session.assumeSpark("4.1", "markers outside expressions");
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT id, id % 2 p FROM range(0, 4, 1, 2)",
        "EXECUTE IMMEDIATE 'OPTIMIZE t WHERE p = :p' USING 1 AS p");
    assertThat(Checks.files(db, "t")).hasSize(3);
  }
}
