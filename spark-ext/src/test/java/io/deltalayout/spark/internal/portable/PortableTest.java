package io.deltalayout.spark.internal.portable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltalayout.LayoutException;
import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Step;
import io.deltalayout.spark.AdviceBuilder;
import io.deltalayout.spark.DeltaLayout;
import io.deltalayout.spark.testing.Session;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a notebook gets with our jar attached, no extension, and none of Delta's internals. */
class PortableTest {
  private static final WithoutInternals DATABRICKS = new WithoutInternals();
  private static final String DAYS =
      "SELECT id, timestamp_seconds(1704067200 + id * 43200) ts, date_add(DATE '2024-01-01', int(id / 2)) day FROM range(0, 6, 1, 1)";

  private final Session stock = Session.stock();

  @ParameterizedTest
  @ValueSource(
      strings = {"advisesFromTheLog", "advisesFromSqlAlone", "overwritesDays", "refusesTheRest"})
  void onAnOrdinaryTable(String cell) throws Throwable {
    stock.run("CREATE TABLE t USING delta PARTITIONED BY (day) AS " + DAYS);
    DATABRICKS.run(Notebook.class, cell, stock.spark());
  }

  @ParameterizedTest
  @CsvSource({"hours(_PARTITIONTIME), 2024010105", "days(ts), 20240101"})
  void overwritesAsTheExtensionDoes(String transform, String partition) throws Throwable {
    Session db = Session.layout();
    for (String table : List.of("ours", "theirs")) {
      db.run(
          "CREATE TABLE %s (id BIGINT, ts TIMESTAMP, day DATE) USING delta PARTITIONED BY (%s)"
              .formatted(table, transform));
      db.run(
          "INSERT INTO `%s$%s` SELECT id + 10, ts, day FROM (%s) WHERE id = 0"
              .formatted(table, partition, DAYS));
      db.run(
          "INSERT INTO `%s$%s` SELECT * FROM (%s) WHERE id = 2"
              .formatted(table, partition.replace("0101", "0102"), DAYS));
    }
    DeltaLayout.forName(db.spark(), "ours")
        .partition(partition)
        .overwritePartitions(db.sql(DAYS).where("id < 2"));
    stock.spark().conf().set("test.path", db.location("theirs"));
    stock.spark().conf().set("test.partition", partition);
    DATABRICKS.run(Notebook.class, "overwritesATimePartition", stock.spark());

    assertThat(db.rows("SELECT id FROM ours")).containsExactly("0", "1", "2");
    assertThat(db.rows("SELECT _PARTITIONTIME, * FROM theirs"))
        .isEqualTo(db.rows("SELECT _PARTITIONTIME, * FROM ours"));
  }

  /** The cells, which run behind the bar. */
  @SuppressWarnings("unused")
  static final class Notebook {
    private Notebook() {}

    private static List<String> partitions(DeltaLayout table) {
      return table.partitions().stream()
          .map(each -> each.id().orElseThrow() + " " + each.totalRows().orElseThrow())
          .toList();
    }

    static void advisesFromTheLog(SparkSession spark) {
      assertThatThrownBy(() -> Class.forName("org.apache.spark.sql.delta.DeltaLog"))
          .isInstanceOf(ClassNotFoundException.class);
      // Python's bridge lists every method of a class before it calls one.
      assertThat(DeltaLayout.class.getMethods()).isNotEmpty();
      AdviceBuilder advice = DeltaLayout.forName(spark, "t").advise().profile("bigquery");
      assertThat(advice.execute().recommendation())
          .map(Step::sql)
          .containsExactly(
              "ALTER TABLE `t` REPLACE PARTITIONED BY WITH CLUSTER BY (`ts`, `day`)",
              "OPTIMIZE `t`");
      assertThat(advice.report().html())
          .contains("<svg", "small-table-partitioned")
          .doesNotContain("could not be read");
      assertThat(partitions(DeltaLayout.forName(spark, "`t$20240102`")))
          .containsExactly("day=2024-01-02 2");
    }

    static void advisesFromSqlAlone(SparkSession spark) {
      DeltaLayout table = DeltaLayout.forName(spark, "t");
      Advice fromLog = table.advise().queries("id > 3").execute();
      List<String> partitions = partitions(table);

      // Only Kernel reads this setting, so the log is now closed to us and still open to SQL.
      spark.conf().set("delta.kernel.default.json.reader.batch-size", "0");
      Advice fromSql = table.advise().queries("id > 3").execute();
      assertThat(fromSql.notes()).anyMatch(note -> note.contains("could not be read"));
      assertThat(fromSql.findings()).isEqualTo(fromLog.findings());
      assertThat(fromSql.whatIf()).isEqualTo(fromLog.whatIf());
      assertThat(partitions(table)).isEqualTo(partitions);
    }

    static void overwritesDays(SparkSession spark) {
      DeltaLayout table = DeltaLayout.forName(spark, "t");
      table.overwritePartitions(spark.sql(DAYS).where("id = 0"));
      spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
      table.partition("20240102").overwritePartitions(spark.sql(DAYS).limit(0));
      assertThatThrownBy(() -> table.partition("20240103").overwritePartitions(spark.sql(DAYS)))
          .hasMessageContaining("day");
      assertThatThrownBy(() -> table.partition("202401").overwritePartitions(spark.sql(DAYS)))
          .hasMessageContaining("yyyyMMdd");
      assertThat(partitions(table)).containsExactly("day=2024-01-01 1", "day=2024-01-03 2");
    }

    static void overwritesATimePartition(SparkSession spark) {
      DeltaLayout table = DeltaLayout.forPath(spark, spark.conf().get("test.path"));
      table
          .partition(spark.conf().get("test.partition"))
          .overwritePartitions(spark.sql(DAYS).where("id < 2"));
    }

    static void refusesTheRest(SparkSession spark) {
      DeltaLayout table = DeltaLayout.forName(spark, "t");
      List<Runnable> calls =
          List.of(
              table::optimize,
              table::expirePartitions,
              table::dropLayout,
              table::notPartitioned,
              () -> table.copyPartitionsFrom("s"));
      for (Runnable call : calls) {
        assertThatThrownBy(call::run)
            .isInstanceOf(LayoutException.class)
            .hasMessageContaining("LayoutExtensions");
      }
    }
  }
}
