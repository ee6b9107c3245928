package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.testing.Session;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.junit.jupiter.api.Test;

class SessionSetupTest {
  private final Session db = Session.layout();

  @Test
  void listsTheFilesThatAConditionSelects() throws Exception {
    db.run("CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT id, id p FROM range(4)");
    TableRef table = db.table("t");
    Expression where = db.spark().sessionState().sqlParser().parseExpression("P BETWEEN 1 AND 2");

    assertThat(
            LiveFiles.list(
                db.spark(),
                table.snapshot(),
                PartitionFilters.of(table, table.snapshot(), Optional.of(where))))
        .map(file -> file.file().partition().values().get(0))
        .containsExactlyInAnyOrder("1", "2");
    assertThat(Session.stock().rows("SELECT count(*) FROM " + db.path("t"))).containsExactly("4");
  }

  @Test
  void onlyOurSessionKnowsOurStatements() {
    db.assertRefuses("/* c */ dry run DROP TABLE t;").hasMessageContaining("DRY RUN takes a query");
    Session.stock().assertRefuses("DRY RUN SELECT 1").hasMessageContaining("PARSE_SYNTAX_ERROR");
  }
}
