package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Advisor;
import io.deltalayout.advisor.Dialect;
import io.deltalayout.advisor.Subject;
import io.deltalayout.advisor.Thresholds;
import io.deltalayout.advisor.workload.EventLogs;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.spark.internal.inspect.InspectSql;
import io.deltalayout.spark.testing.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.EventLoggingListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Option;

/** Reads what Spark's own listener writes. */
class EventLogsTest {
  private final Session db = Session.layout();
  @TempDir Path logs;

  private EventLoggingListener listen(String codec, boolean rolled) {
    SparkConf conf =
        new SparkConf()
            .set("spark.eventLog.rolling.enabled", Boolean.toString(rolled))
            .set("spark.eventLog.compress", Boolean.toString(!codec.isEmpty()))
            .set("spark.eventLog.compression.codec", codec.isEmpty() ? "zstd" : codec);
    EventLoggingListener listener =
        new EventLoggingListener(
            "app-" + codec, Option.empty(), logs.toUri(), conf, new Configuration());
    listener.start();
    db.spark().sparkContext().addSparkListener(listener);
    return listener;
  }

  @Test
  void findsTheTablesFiltersInEveryCodecRolledOrNot() throws Exception {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (day) AS SELECT id, timestamp_seconds(id * 43200) ts,"
            + " date_add(DATE '1970-01-01', int(id / 2)) day FROM range(0, 8, 1, 1)",
        "CREATE TABLE other USING delta AS SELECT id FROM range(1)");
    List<EventLoggingListener> listeners =
        List.of(
            listen("zstd", true),
            listen("lz4", true),
            listen("snappy", false),
            listen("lzf", false),
            listen("", false));
    db.run(
        "SELECT * FROM t WHERE day IN (DATE '1970-01-01', DATE '1970-01-02') AND ts >= '1970-01-02 06:00:00'",
        "SELECT * FROM other WHERE id = 0");
    db.spark().sparkContext().listenerBus().waitUntilEmpty();
    for (EventLoggingListener listener : listeners) {
      db.spark().sparkContext().removeSparkListener(listener);
      listener.stop();
    }
    Files.writeString(logs.resolve("notes.txt"), "not a log");

    Subject table = InspectSql.subject(db.table("t"));
    Workload workload =
        EventLogs.read(logs.toString(), new Configuration(), Instant.now())
            .of(table.survey().table());

    assertThat(workload.scans()).hasSize(listeners.size());
    assertThat(workload.unusedConditions()).isEmpty();
    assertThat(workload.unparsed()).containsExactly("notes.txt: not a Spark event log");
    Advice advice =
        new Advisor(Thresholds.DATABRICKS, Dialect.DELTA_LAYOUT, Clock.systemUTC())
            .advise(table, workload);
    assertThat(
            db.rows("SELECT total_bytes FROM layout_partitions('t') WHERE partition_id LIKE '%02'"))
        .containsExactly("" + advice.whatIf().get(0).bytesPerQuery());
  }
}
