package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.write.Footers;
import io.deltalayout.spark.internal.write.TableWriter;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.ClearKms;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that we move or encode obey whatever would have shaped those of Delta's writer. */
class FileSettingsTest {
  private static final String ROWS =
      "SELECT id secret, timestamp_seconds(id) ts, id % 2 p FROM range(0, 4, 1, 2)";

  private final Session db = Session.layout();

  private boolean isCopied(String insert) {
    return db.rows("EXPLAIN " + insert).get(0).contains("CopyFiles");
  }

  @Test
  void anInsertIsCopiedOnlyUnderSettingsThatAreKnownToBeHarmless() {
    db.run("CREATE TABLE s USING delta AS " + ROWS, "CREATE TABLE t LIKE s");
    Map<String, Boolean> copiedUnder =
        Map.of(
            "spark.sql.parquet.filterPushdown = false", true,
            "spark.sql.parquet.compression.codec = snappy", true,
            "spark.sql.parquet.compression.codec = zstd", false,
            "spark.sql.parquet.datetimeRebaseModeInRead = LEGACY", false,
            "spark.sql.parquet.int96RebaseModeInWrite = LEGACY", false,
            "spark.sql.parquet.outputTimestampType = TIMESTAMP_MILLIS", false,
            "spark.sql.parquet.writeLegacyFormat = true", false,
            "parquet.bloom.filter.enabled = true", false,
            "parquet.setting.of.a.later.release = 1", false);
    copiedUnder.forEach(
        (setting, copied) -> {
          db.run("SET " + setting);
          assertThat(isCopied("INSERT INTO t TABLE s")).as(setting).isEqualTo(copied);
          db.run(
              "RESET " + setting.split(" ", 2)[0],
              "SET spark.sql.parquet.int96RebaseModeInWrite = CORRECTED");
        });
  }

  @Test
  void encryptedFilesStayEncryptedAndReadable() throws IOException {
    db.run(
        "CREATE TABLE plain USING delta PARTITIONED BY (p) AS " + ROWS,
        "CREATE TABLE s LIKE plain",
        "CREATE TABLE t LIKE plain");
    ClearKms.encryptIn(db);
    db.run(
        "INSERT INTO s TABLE plain",
        "COPY PARTITIONS FROM s TO t",
        "INSERT INTO t TABLE s",
        "ALTER TABLE t NOT PARTITIONED FORCE",
        "UPDATE t SET secret = secret + 1",
        "OPTIMIZE t");
    assertThat(db.rows("SELECT sum(secret) FROM t")).containsExactly("20");
    for (String table : List.of("s", "t")) {
      for (String file : db.spark().table(table).inputFiles()) {
        assertThat(Files.readAllBytes(Path.of(URI.create(file)))).startsWith('P', 'A', 'R', 'E');
      }
    }
    Session.layout()
        .assertRefuses("COPY PARTITIONS FROM %s TO %s".formatted(db.path("s"), db.path("plain")))
        .hasMessageContaining("parquet.crypto.factory.class");
  }

  @Test
  void aColumnThatAFileLacksReadsAsItDidInTheSource() {
    db.run(
        "SET spark.databricks.delta.schema.removeExistsDefault = false",
        "CREATE TABLE s USING delta AS SELECT 1 id",
        "ALTER TABLE s ADD COLUMN c INT",
        "CREATE TABLE t (id INT, c INT DEFAULT 5) USING delta TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')",
        "INSERT INTO t TABLE s",
        "COPY PARTITIONS FROM s TO t OPTIONS (mode = 'append')");
    assertThat(db.rows("TABLE t")).containsExactly("1 | NULL", "1 | NULL");
  }

  @Test
  void optimizeCountsNoNullsWhereReadersSeeADefault() {
    db.run(
        "SET spark.databricks.delta.schema.removeExistsDefault = false",
        "CREATE TABLE t (id INT, c INT DEFAULT 5) USING delta TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')",
        "CREATE TABLE s USING delta AS SELECT int(id) id FROM range(0, 4, 1, 2)");
    // As a writer that knows no defaults would leave them.
    OptimisticTransaction txn = db.table("t").startTransaction();
    List<Action> files = new ArrayList<>();
    for (LiveFile file : LiveFiles.list(db.spark(), db.table("s").snapshot(), List.of())) {
      files.add(
          DeltaShim.addFile(
              "file:" + db.location("s") + "/" + file.file().path(),
              Scala.map(Map.<String, String>of()),
              file.file().bytes(),
              0,
              true,
              null,
              Scala.map(Map.<String, String>of())));
    }
    txn.commit(Scala.seq(files), DeltaOperations.ManualUpdate$.MODULE$);
    List<String> before = db.rows("SELECT id FROM t WHERE c IS NOT NULL");
    db.run("OPTIMIZE t");
    assertThat(db.rows("SELECT id FROM t WHERE c IS NOT NULL")).isEqualTo(before).hasSize(4);
  }

  @Test
  void aCheckOnTheClockIsMadeAgain() {
    db.run("CREATE TABLE s (ts TIMESTAMP) USING delta", "CREATE TABLE t LIKE s");
    db.run("INSERT INTO s SELECT current_timestamp() - INTERVAL 1 HOUR");
    // The source's rows met this an hour ago. Only a direct commit can set that up without waiting.
    for (String table : List.of("s", "t")) {
      OptimisticTransaction txn = db.table(table).startTransaction();
      txn.updateMetadata(
          Snapshots.with(
              txn.metadata(),
              txn.metadata().schema(),
              Map.of("delta.constraints.fresh", "ts > current_timestamp()")),
          false);
      txn.commit(Scala.emptySeq(), DeltaOperations.ManualUpdate$.MODULE$);
    }
    db.assertRefuses("INSERT INTO t TABLE s").hasMessageContaining("fresh");
    db.assertRefuses("COPY PARTITIONS FROM s TO t").hasMessageContaining("fresh");
  }

  @Test
  void aPartitionValueThatDeltaStoresAsNullIsLeftToDelta() {
    db.run(
        "CREATE TABLE s USING delta AS SELECT 1 id",
        "CREATE TABLE t (id INT, p STRING) USING delta PARTITIONED BY (p)",
        "CREATE TABLE strict (id INT, p STRING NOT NULL) USING delta PARTITIONED BY (p)",
        "INSERT INTO t SELECT id, '' FROM s",
        "INSERT INTO t SELECT id, '__HIVE_DEFAULT_PARTITION__' FROM s");
    assertThat(db.rows("SELECT p FROM t")).containsExactly("NULL", "NULL");
    db.assertRefuses("INSERT INTO strict SELECT id, '' FROM s").hasMessageContaining("NOT NULL");
  }

  @Test
  void aFloatFileIsFoundInAColumnThatWasWidenedToDouble() {
    Session.assumeSpark("4.0", "the widening of FLOAT");
    db.run(
        "CREATE TABLE t (x FLOAT) USING delta TBLPROPERTIES (delta.enableTypeWidening = true)",
        "ALTER TABLE t ALTER COLUMN x TYPE DOUBLE",
        "CREATE TABLE s USING delta AS SELECT float(1.1) x",
        "COPY PARTITIONS FROM s TO t");
    assertThat(db.rows("SELECT count(*) FROM t WHERE x > 1.1d")).containsExactly("1");
  }

  @Test
  void theParquetVersionThatIsAskedForIsLeftToDeltasWriter() {
    db.run("CREATE TABLE t USING delta AS " + ROWS, "SET parquet.writer.version = v2");
    for (String statement : List.of("OPTIMIZE t", "UPDATE t SET p = 7")) {
      db.run(statement);
      URI file = URI.create(db.spark().table("t").inputFiles()[0]);
      assertThat(Footers.read(file, new Configuration()).getBlocks().get(0).getColumns())
          .as(statement)
          .allMatch(chunk -> chunk.getEncodingStats().usesV2Pages());
    }
    Session.assumeSpark("4.0", "delta.parquet.format.version");
    db.run(
        "RESET parquet.writer.version",
        "CREATE TABLE u USING delta TBLPROPERTIES ('delta.parquet.format.version' = '2.12.0') AS "
            + ROWS,
        "OPTIMIZE u");
    assertThat(Checks.methods(db, "u")).containsExactly("Rewritten");
  }

  @Test
  void noPageIsSpilledInTheClearWhereSparkEncryptsItsOwn() {
    db.run("CREATE TABLE t USING delta AS " + ROWS);
    db.spark().sparkContext().conf().set("spark.io.encryption.enabled", "true");
    try {
      LayoutTransaction txn = db.table("t").startTransaction();
      assertThat(new TableWriter(db.spark(), txn).canEncode(db.sql("TABLE t"))).isFalse();
    } finally {
      db.spark().sparkContext().conf().remove("spark.io.encryption.enabled");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"OPTIMIZE t", "OPTIMIZE t ZORDER BY (pad)"})
  void optimizeKeepsToALimitOnRowsAndThenRests(String statement) {
    db.run(
        "CREATE TABLE t USING delta AS SELECT id, md5(string(id)) pad FROM range(0, 4000, 1, 16)",
        "SET spark.sql.files.maxRecordsPerFile = 1100",
        statement);
    assertThat(db.rows("SELECT count(*) <= 1100 FROM t GROUP BY _metadata.file_path"))
        .containsOnly("true")
        .hasSizeLessThan(9);
    assertThat(db.rows("DRY RUN " + statement)).isEmpty();
  }
}
