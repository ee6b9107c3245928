import io.deltalayout.advisor.Advice;
import io.deltalayout.spark.DeltaLayout;
import io.deltalayout.spark.OptimizeResult;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;

/** Backfills two days of an ingestion-time table, clusters them, corrects a row and takes advice. */
public final class EventsJob {
  private EventsJob() {}

  public static void main(String[] args) throws NoSuchTableException {
    SparkSession spark = SparkSession.builder().appName("EventsJob").getOrCreate();
    spark.sql("CREATE DATABASE java_example");
    spark.sql("USE java_example");
    for (String table : List.of("staging", "events")) {
      spark.sql(
          """
          CREATE TABLE %s (id BIGINT, user_id BIGINT, amount BIGINT)
          USING delta PARTITIONED BY (days(_PARTITIONTIME))
          """
              .formatted(table));
    }

    // Each day arrives as 150 small files.
    for (int day = 1; day <= 2; day++) {
      spark
          .range((day - 1) * 15_000L, day * 15_000L, 1, 2)
          .selectExpr("id", "id * 31 % 1000 AS user_id", "1L AS amount")
          .writeTo("`staging$2024030" + day + "`")
          .option("maxRecordsPerFile", 100)
          .append();
    }

    DeltaLayout events = DeltaLayout.forName(spark, "events");
    int copied = events.copyPartitionsFrom("staging").execute().partitions().size();
    expect("partitions copied", copied, 2);

    OptimizeResult optimized = events.optimize().zorderBy("user_id", "id").execute();
    expect("files replaced", optimized.filesRemoved(), 300);
    expect("files written", optimized.filesAdded(), 2);

    spark.sql(
        """
        MERGE INTO events USING (SELECT 7 AS id, 101 AS amount) fix ON events.id = fix.id
        WHEN MATCHED THEN UPDATE SET amount = fix.amount
        """);
    expect("amount on 1 March", amount(events.partition("20240301")), 15_100);
    expect("amount on 2 March", amount(events.partition("20240302")), 15_000);

    Advice advice = events.advise().execute();
    advice.findings().forEach(finding -> System.out.println(finding.message()));
    expect("rows seen by the advisor", advice.totalRows().orElseThrow(), 30_000);
    spark.stop();
  }

  private static long amount(DeltaLayout table) {
    return table.toDF().selectExpr("sum(amount)").first().getLong(0);
  }

  private static void expect(String what, long actual, long expected) {
    if (actual != expected) {
      throw new IllegalStateException("%s: %s, expected %s".formatted(what, actual, expected));
    }
    System.out.println(what + ": " + actual);
  }
}
