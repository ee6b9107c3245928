package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PropertiesFollowColumnsTest {
  private final Session db = Session.layout();

  private Map<String, String> properties(String table) {
    return db.table(table).describe(db.table(table).snapshot()).properties();
  }

  @Test
  void aRenamedColumnIsFollowedAndADroppedOneRefused() {
    db.run(
        "CREATE TABLE t (id INT, s STRUCT<a: INT, b: INT>, ts TIMESTAMP) USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name', layout.zorderBy = 'id, s.a', layout.timeColumn = 'ts')",
        "ALTER TABLE t RENAME COLUMN s TO `the, struct`",
        "ALTER TABLE t RENAME COLUMN ts TO at",
        "OPTIMIZE t");
    assertThat(properties("t"))
        .containsEntry("layout.zorderBy", "`id`, `the, struct`.`a`")
        .containsEntry("layout.timeColumn", "`at`");
    db.assertRefuses("ALTER TABLE t DROP COLUMN `the, struct`")
        .hasMessageContaining("layout.zorderBy");
    db.assertRefuses("ALTER TABLE t DROP COLUMN at").hasMessageContaining("layout.timeColumn");
    db.run("RESTORE t TO VERSION AS OF 0", "ALTER TABLE t DROP COLUMN s.b", "OPTIMIZE t");
  }

  @Test
  void aTableMadeLikeAnotherDoesNotInheritExpiry() {
    db.run(
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (_PARTITIONDATE) TBLPROPERTIES (layout.partitionExpiration = '7 days', layout.maxPartitions = 9)",
        "CREATE TABLE archive LIKE t",
        "CREATE TABLE longer LIKE t TBLPROPERTIES (layout.partitionExpiration = '90 days')");
    assertThat(properties("archive"))
        .doesNotContainKey("layout.partitionExpiration")
        .containsKeys("layout.partitioning", "layout.maxPartitions");
    assertThat(properties("longer")).containsEntry("layout.partitionExpiration", "90 days");
  }
}
