package io.deltalayout.spark.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.spark.testing.SharedData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LiveFilesTest {
  private final Session db = Session.layout();

  /** The tables whose logs hold more than plain additions. */
  static List<String> tables() {
    String kinds = System.getProperty("tables", "live-dv|sidecars|stats-struct-only|special-chars");
    return Stream.of(kinds.split("\\|", -1))
        .flatMap(kind -> SharedData.tables(kind).stream())
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @MethodSource("tables")
  void listsWhatDeltaLists(String name, @TempDir Path folder) throws IOException {
    String path = SharedData.copyOfTable(name, folder).toString();
    Snapshot snapshot = TableRef.at(db.spark(), path).snapshot();

    assertThat(LiveFiles.list(db.spark(), snapshot, List.of()))
        .map(file -> withTags(file.action()))
        .containsExactlyInAnyOrderElementsOf(
            snapshot.allFiles().collectAsList().stream().map(LiveFilesTest::withTags).toList());
  }

  /** Delta's two log readers differ in whether absent tags are null or empty. */
  private static AddFile withTags(AddFile file) {
    return file.copyWithTags(file.tagsOrEmpty());
  }

  @Test
  void filtersTheCheckpointAndTheCommitsAfterIt() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT id, id p FROM range(4)",
        "ALTER TABLE t SET TBLPROPERTIES ('delta.checkpointInterval' = 2)",
        "INSERT INTO t VALUES (4, 2)",
        "INSERT INTO t REPLACE WHERE p IN (1, 5, 7) VALUES (5, 5), (7, 7)");
    TableRef table = db.table("t");
    Optional<Expression> where =
        Optional.of(Plans.parseExpression(db.spark(), "p BETWEEN 1 AND 5"));
    Snapshot snapshot = table.snapshot();

    assertThat(snapshot.checkpointProvider().version()).isEqualTo(2);
    assertThat(LiveFiles.list(db.spark(), snapshot, PartitionFilters.of(table, snapshot, where)))
        .map(file -> file.file().partition().values().get(0))
        .containsExactlyInAnyOrder("2", "2", "3", "5");
  }

  @Test
  void refusesMoreFilesThanTheDriverCanHold() {
    db.run(
        "CREATE TABLE t (id BIGINT, p BIGINT) USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.checkpointInterval = 1)",
        "INSERT INTO t SELECT id, id FROM range(10)",
        "SET spark.deltalayout.maxListingSize = 4kb");

    db.assertRefuses("ALTER TABLE t NOT PARTITIONED")
        .hasMessageContainingAll("The 10 selected files", "spark.driver.memory");
    assertThat(db.rows("DRY RUN OPTIMIZE t FULL WHERE p < 3")).hasSize(3);
    assertThat(db.rows("SELECT * FROM layout_partitions('t')")).hasSize(10);
    db.run(
        "CREATE TABLE u (id BIGINT, p BIGINT) USING delta PARTITIONED BY (p)",
        "INSERT INTO u SELECT * FROM t");
    assertThat(db.rows("SELECT * FROM u")).hasSize(10);
  }
}
