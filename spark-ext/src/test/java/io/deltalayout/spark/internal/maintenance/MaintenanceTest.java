package io.deltalayout.spark.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.DeltaLayout;
import io.deltalayout.spark.cli.MaintainCommand;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaintenanceTest {
  private final Session db = Session.layout();

  /** Each file holds the next 100 minutes. */
  private static String files(int first, int count) {
    return "SELECT id, timestamp_seconds(1704067200 + id * 60) ts, pmod(xxhash64(id), 1000) a FROM range(%s, %s, 1, %s)"
        .formatted(first * 100, (first + count) * 100, count);
  }

  private void create(String properties, int files) {
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES (%s) AS %s"
            .formatted(properties, files(0, files)));
  }

  private long fileCount() {
    return db.table("t").snapshot().numOfFiles();
  }

  @Test
  void compactsOnlyOnceSmallFilesPileUp() {
    create("layout.autoOptimize = true", 8);
    assertThat(db.version("t")).isZero();

    db.run("INSERT INTO t " + files(8, 8));

    assertThat(fileCount()).isOne();
    assertThat(db.rows("SELECT count(DISTINCT id) FROM t")).containsExactly("1600");
  }

  @Test
  void reclustersOnlyBelowTheRatio() {
    create("layout.autoOptimize = true, layout.zorderBy = 'a', layout.minClusteringRatio = '0'", 2);
    assertThat(db.version("t")).isZero();

    db.run(
        "ALTER TABLE t UNSET TBLPROPERTIES (layout.minClusteringRatio)",
        "INSERT INTO t " + files(2, 1));

    assertThat(db.rows("SELECT clustering_ratio FROM layout_clustering('t', 'a')"))
        .containsExactly("1.0");
    assertThat(db.version("t")).isEqualTo(3);
  }

  @Test
  void expiresAndLeavesUnwrittenPartitionsAlone() {
    db.run(
        "CREATE TABLE t (id BIGINT) USING delta PARTITIONED BY (days(_PARTITIONTIME))",
        "INSERT INTO `t$20000101` VALUES (1)",
        "INSERT INTO `t$29990101` SELECT * FROM range(0, 16, 1, 16)",
        "ALTER TABLE t SET TBLPROPERTIES (layout.autoOptimize = true, layout.partitionExpiration = '9 days')",
        "INSERT INTO `t$29990102` SELECT * FROM range(0, 16, 1, 16)");

    assertThat(db.rows("SELECT partition_id, total_files FROM layout_partitions('t')"))
        .containsExactly("29990101 | 16", "29990102 | 1");
  }

  @Test
  void itsFailureLeavesTheWriteStanding() throws IOException {
    create("layout.autoOptimize = true", 15);
    db.run("SET spark.databricks.delta.postCommitHook.throwOnError = true");
    Files.delete(Path.of(URI.create(db.spark().table("t").inputFiles()[0])));

    db.run("INSERT INTO t " + files(15, 1));

    assertThat(db.version("t")).isOne();
    assertThat(fileCount()).isEqualTo(16);
  }

  @Test
  void aStreamGoesOnWhileItsMaintenanceIsHeldUp(@TempDir Path checkpoint) throws Exception {
    create("layout.autoOptimize = true", 15);
    db.run("CREATE TABLE source USING delta AS " + files(15, 3));
    DeltaLog log = db.table("t").table().deltaLog();
    CountDownLatch release = new CountDownLatch(1);
    BackgroundRuns.request(
        db.spark(),
        log,
        new Written(Set.of(), 0),
        written -> Scala.unchecked(() -> release.await(5, TimeUnit.MINUTES)));

    db.spark()
        .readStream()
        .option("maxFilesPerTrigger", 2)
        .table("source")
        .writeStream()
        .format("delta")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .toTable("t")
        .awaitTermination();
    assertThat(fileCount()).isEqualTo(18);

    release.countDown();
    db.run("DELETE FROM t WHERE id = 0");
    assertThat(db.rows("SELECT count(*), count(DISTINCT _metadata.file_path) FROM t"))
        .containsExactly("1799 | 1");
  }

  @Test
  void deltasAutoCompactMergesNeighbours() {
    db.run(
        "SET spark.databricks.delta.autoCompact.minNumFiles = 12",
        "SET spark.databricks.delta.autoCompact.maxFileSize = 10000");

    create("delta.autoOptimize.autoCompact = true", 12);

    assertThat(
            db.rows("SELECT max(id) - min(id) + 1 = count(*) FROM t GROUP BY _metadata.file_path"))
        .hasSizeBetween(2, 6)
        .containsOnly("true");
  }

  @Test
  void maintainGoesOnPastAFailureAndKeepsToItsBudget() {
    create("layout.clustering = true", 4);
    db.run("CREATE TABLE liquid USING delta CLUSTER BY (id) AS " + files(0, 2));
    StringWriter output = new StringWriter();

    assertThat(maintain(output, "t", "--budget", "lots")).isEqualTo(2);
    assertThat(maintain(output, "t", "--budget", "1")).isZero();
    assertThat(DeltaLayout.forName(db.spark(), "t").maintain().budget(1).execute().newFiles())
        .isZero();
    assertThat(fileCount()).isEqualTo(4);

    assertThat(maintain(output, "missing", db.location("t"), "liquid")).isOne();
    assertThat(output.toString())
        .contains(
            "expected a size",
            "missing failed:",
            "rewrote 4 files",
            "liquid: expired 0 partitions, rewrote 2 files");
    assertThat(fileCount()).isOne();
  }

  private int maintain(StringWriter output, String... args) {
    return new MaintainCommand(db.spark()).run(new PrintWriter(output, true), args);
  }
}
