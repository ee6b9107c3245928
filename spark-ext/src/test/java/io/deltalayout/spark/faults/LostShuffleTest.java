package io.deltalayout.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.testing.Session;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.MapStatus;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A statement's values are computed once, or at least end up once, when tasks run again. */
@Tag("slow")
class LostShuffleTest {
  private static final String ENCRYPTED = "base64(aes_encrypt(string(s.id), '0123456789abcdef'))";

  private final Session db = Session.layout();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      java_method('java.util.UUID', 'randomUUID') | s.ts
      s.secret | s.ts
      hex(1)   | timestamp_seconds(double(java_method('java.lang.Math', 'random')) * 1000000)
      """)
  void aMergeKeepsEveryRowWhenMapOutputIsLost(
      String text, String time, @TempDir java.nio.file.Path folder) {
    String table = CuedFileSystem.table(db.spark(), folder);
    db.run(
        "SET spark.sql.shuffle.partitions = 6",
        "SET spark.sql.adaptive.localShuffleReader.enabled = false",
        "SET spark.sql.adaptive.coalescePartitions.enabled = false",
        "CREATE TABLE %s USING delta AS SELECT md5(string(id)) text, id, timestamp_seconds(id) ts FROM range(0, 4000, 1, 8)"
            .formatted(table),
        "CREATE TABLE s USING delta AS SELECT id, timestamp_seconds(id) ts FROM range(0, 24000, 1, 4)",
        "ALTER TABLE %s SET TBLPROPERTIES (layout.timeColumn = 'ts')".formatted(table));
    Set<Object> earlier = shuffles();
    AtomicInteger files = new AtomicInteger();
    AtomicInteger lost = new AtomicInteger();
    CuedFileSystem.during(
        (step, path) -> {
          // The eight old files are rewritten first.
          if (step == CuedFileSystem.Step.CREATE
              && path.getName().startsWith("part-")
              && files.incrementAndGet() > 8) {
            loseHalfOnce(earlier, lost);
          }
        },
        () ->
            db.run(
                ("MERGE INTO %s t USING (SELECT *, %s secret FROM s) s ON t.id = s.id WHEN MATCHED AND s.id %% 2 = 0 THEN UPDATE SET text = 'x'"
                        + " WHEN NOT MATCHED THEN INSERT (id, text, ts) VALUES (s.id, %s, %s)")
                    .formatted(table, ENCRYPTED, text, time)));
    assertThat(lost).hasPositiveValue();
    assertThat(db.rows("SELECT count(id), count(DISTINCT id) FROM " + table))
        .containsExactly("24000 | 24000");
  }

  private static MapOutputTrackerMaster tracker() {
    return (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
  }

  private static Set<Object> shuffles() {
    return Scala.javaMap(tracker().shuffleStatuses()).keySet();
  }

  private static synchronized void loseHalfOnce(Set<Object> spared, AtomicInteger lost) {
    if (lost.get() > 0) {
      return;
    }
    Scala.javaMap(tracker().shuffleStatuses())
        .forEach(
            (shuffle, status) -> {
              MapStatus[] outputs = status.mapStatuses();
              for (int i = 0; i < outputs.length && !spared.contains(shuffle); i += 2) {
                if (outputs[i] != null) {
                  tracker().unregisterMapOutput((Integer) shuffle, i, outputs[i].location());
                  lost.incrementAndGet();
                }
              }
            });
  }

  @Test
  void theChangeFeedHoldsTheCiphertextThatTheTableGot() {
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true) AS SELECT id, '' text FROM range(0, 4, 1, 1)",
        "MERGE INTO t USING (SELECT 1 id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET text = "
            + ENCRYPTED);
    assertThat(
            db.rows(
                "SELECT text FROM table_changes('t', 1) WHERE _change_type = 'update_postimage'"))
        .isEqualTo(db.rows("SELECT text FROM t WHERE id = 1"));
  }
}
