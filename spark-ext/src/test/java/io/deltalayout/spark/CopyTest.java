package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.copy.CopyOptions.Mode;
import io.deltalayout.spark.ops.copy.CopiedPartition;
import io.deltalayout.spark.ops.copy.CopyResult;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CopyTest {
  private final Session db = Session.layout();

  @BeforeEach
  void createTables() {
    db.run(
        "CREATE TABLE t (id INT, p INT) USING delta PARTITIONED BY (p)",
        "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, NULL)",
        "CREATE TABLE s (id INT, p INT) USING delta PARTITIONED BY (p)",
        "INSERT INTO s VALUES (10, 1), (30, 3), (40, NULL), (50, 5)");
  }

  private List<String> ids() {
    return Session.stock().rows("SELECT id FROM " + db.path("t"));
  }

  @Test
  void replacesTheSourcesPartitionsInOneCommitAndOutlivesTheSource() {
    Dataset<Row> cached = db.sql("SELECT sum(id) FROM t").cache();
    assertThat(Session.rows(cached)).containsExactly("10");

    Dataset<Row> result = db.sql("copy partitions from s to t");
    db.run("DROP TABLE s");

    assertThat(Session.rows(result.drop("total_bytes", "removed_files", "removed_bytes")))
        .containsExactly(
            "p=1 | link | 1 | 1 | 2 | NULL",
            "p=3 | link | 1 | 1 | 2 | NULL",
            "p=5 | link | 1 | 1 | 2 | NULL",
            "p=__NULL__ | link | 1 | 1 | 2 | NULL");
    assertThat(ids()).containsExactly("10", "2", "30", "40", "50");
    assertThat(db.rows("SELECT sum(id) FROM t")).containsExactly("132");
    Row entry = db.sql("DESCRIBE HISTORY t").first();
    assertThat(entry.<String>getAs("operation")).isEqualTo("COPY PARTITIONS");
    assertThat(entry.<String, String>getJavaMap(entry.fieldIndex("operationParameters")))
        .containsEntry("sourceVersion", "1")
        .containsEntry("partitions", "[\"p=1\",\"p=3\",\"p=5\",\"p=__NULL__\"]")
        .hasEntrySatisfying("source", name -> assertThat(name).endsWith(".s"));
  }

  @Test
  void aDryRunAgreesWithTheRealRunAndChangesNothing() {
    String copy = "COPY PARTITIONS FROM s TO t WHERE p <= 2 OPTIONS (deleteMissing = 'true')";

    Dataset<Row> planned = db.sql("DRY RUN " + copy);
    assertThat(db.version("t")).isEqualTo(1);
    assertThat(Session.rows(planned.select("partition_id", "method", "removed_files")))
        .containsExactly("p=1 | link | 1", "p=2 | NULL | 1");
    assertThat(Session.rows(db.sql(copy).drop("version")))
        .isEqualTo(Session.rows(planned.drop("version")));
    assertThat(ids()).containsExactly("10", "3", "4");
  }

  @Test
  void theBuilderAppendsAndRestores() {
    CopyBuilder fromStaging = new CopyBuilder(db.spark(), List.of("t"), "s").where("p > 1");
    db.spark().conf().set("spark.deltalayout.copy.link.enabled", false);

    CopyResult appended = fromStaging.where(functions.col("p").lt(5)).mode(Mode.APPEND).execute();

    assertThat(appended.version()).hasValue(2);
    assertThat(appended.partitions())
        .singleElement()
        .satisfies(only -> assertThat(only.method()).contains(CopiedPartition.Method.BYTE_COPY));
    assertThat(ids()).containsExactly("1", "2", "3", "30", "4");
    new CopyBuilder(db.spark(), List.of("t"), "t").versionAsOf(1).where("p = 3").execute();
    assertThat(ids()).containsExactly("1", "2", "3", "4");
  }

  @Test
  void aRefusalOrAnEmptySelectionCommitsNothing() {
    db.run("CREATE TABLE flat (id INT, p INT) USING delta");
    String copy = "COPY PARTITIONS FROM s TO t ";
    Map.of(
            copy + "OPTIONS (mode = 'errorIfExists')",
            "already has rows",
            copy + "OPTIONS (mode = 'merge')",
            "[overwrite, append, errorIfExists]",
            copy + "OPTIONS (colour = 'red')",
            "no option colour",
            copy + "OPTIONS (deleteMissing = true)",
            "needs WHERE or a decorator",
            copy + "WHERE p = 1 OPTIONS (deleteMissing true, mode 'append')",
            "mode overwrite",
            copy + "WHERE id = 10",
            "partition columns",
            copy + "WHERE p > rand()",
            "same answer",
            "COPY PARTITIONS FROM t TO t",
            "one table",
            "COPY PARTITIONS FROM flat TO t",
            "not partitioned",
            "COPY PARTITIONS FROM s VERSION AS OF 9 TO t",
            "version 9")
        .forEach((sql, message) -> db.assertRefuses(sql).as(sql).hasMessageContaining(message));

    assertThat(db.rows(copy + "WHERE p = 2")).isEmpty();
    assertThat(db.version("t")).isEqualTo(1);
  }

  @Test
  void anAppendOnlyTargetTakesOnlyNewRows() {
    db.run("ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = true)");

    db.assertRefuses("COPY PARTITIONS FROM s TO t").hasMessageContaining("append-only");
    db.run("COPY PARTITIONS FROM s TO t WHERE p = 5 OPTIONS (mode = 'errorIfExists')");
    assertThat(ids()).containsExactly("1", "2", "3", "4", "50");
  }

  @Test
  void aVacuumedVersionIsRefusedAndACopyIsYoungToVacuum() throws IOException {
    Path old = Path.of(URI.create(db.sql("SELECT * FROM s WHERE p = 5").inputFiles()[0]));
    Files.setLastModifiedTime(old, FileTime.from(Instant.EPOCH));
    db.run("COPY PARTITIONS FROM s TO t WHERE p = 5");
    Path link = Path.of(URI.create(db.sql("SELECT * FROM t WHERE p = 5").inputFiles()[0]));
    assertThat(Files.isSameFile(old, link)).isTrue();
    assertThat(Files.getLastModifiedTime(link).toInstant())
        .isAfter(Instant.now().minus(Duration.ofDays(1)));

    db.run("DELETE FROM s WHERE p = 5");
    Files.delete(old);

    for (String form : List.of("", "DRY RUN ")) {
      db.assertRefuses(form + "COPY PARTITIONS FROM s VERSION AS OF 1 TO t")
          .hasMessageContaining("VACUUM");
    }
    assertThat(ids()).containsExactly("1", "2", "3", "4", "50");
  }

  @Test
  void aRepeatedTransactionVersionIsSkipped() {
    db.run("SET spark.databricks.delta.write.txnAppId = job");
    for (int attempt = 0; attempt < 2; attempt++) {
      db.run(
          "SET spark.databricks.delta.write.txnVersion = 7",
          "COPY PARTITIONS FROM s TO t WHERE p = 5 OPTIONS (mode = 'append')");
    }
    assertThat(ids()).containsExactly("1", "2", "3", "4", "50");
  }
}
