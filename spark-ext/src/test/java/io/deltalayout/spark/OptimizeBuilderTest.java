package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.util.List;
import org.junit.jupiter.api.Test;

class OptimizeBuilderTest {
  private final Session db = Session.layout();

  private OptimizeBuilder zorder() {
    return new OptimizeBuilder(db.spark(), List.of("t")).zorderBy("ts", "a");
  }

  @Test
  void whereAndABudgetBoundARunAndTheNextOneGoesOn() {
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES ('layout.targetFileSize' = '16kb') AS SELECT"
            + " timestamp_seconds(1704067200 + id * 100) ts, xxhash64(id) a, hex(xxhash64(id, 1)) pad FROM range(0, 8640, 1, 10)");
    long fileBytes = zorder().dryRun().inputBytes() / 10;

    assertThat(zorder().where("ts >= '2024-01-09'").execute().filesRemoved()).isEqualTo(2);
    assertThat(zorder().budget(4 * fileBytes).execute().bytesRemoved())
        .isBetween(fileBytes, 4 * fileBytes);

    db.run("SET spark.databricks.delta.optimize.batchSize = 1");
    assertThat(zorder().execute().commits()).isGreaterThan(1);
    assertThat(zorder().dryRun().groups()).isEmpty();
    assertThat(zorder().full().dryRun().clusteringRatio()).isZero();
  }
}
