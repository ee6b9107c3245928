package io.deltalayout.spark;

import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Advisor;
import io.deltalayout.advisor.Dialect;
import io.deltalayout.advisor.Subject;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Thresholds;
import io.deltalayout.advisor.workload.EventLogs;
import io.deltalayout.advisor.workload.QueryFile;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.report.Report;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.inspect.InspectSql;
import io.deltalayout.spark.internal.portable.SqlTable;
import java.time.Clock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Asks for advice on one table, as {@code delta-layout advise} does. It changes nothing. */
public final class AdviceBuilder {
  private final SparkSession spark;
  private final List<String> table;
  private final Clock clock = Clock.systemUTC();
  private final Map<Threshold, String> changed = new EnumMap<>(Threshold.class);
  private Thresholds profile = Thresholds.DATABRICKS;
  private Workload workload = Workload.NONE;

  AdviceBuilder(SparkSession spark, List<String> nameParts) {
    this.spark = spark;
    this.table = nameParts;
  }

  /** Takes {@code databricks}, the default, or {@code bigquery}. */
  public AdviceBuilder profile(String name) {
    profile = Thresholds.ofProfile(name);
    return this;
  }

  /** Sets a threshold by its flag's name, as in {@code threshold("min-table-size", "500gb")}. */
  public AdviceBuilder threshold(String name, String value) {
    changed.put(Threshold.named(name), value);
    return this;
  }

  /** Adds SQL queries or bare filters to the workload. */
  public AdviceBuilder queries(String text) {
    workload = workload.plus(QueryFile.parse(text, clock.instant()));
    return this;
  }

  /** Adds the queries of a Spark event log, or of a folder of them, to the workload. */
  public AdviceBuilder eventLog(String location) {
    workload = workload.plus(EventLogs.read(location, SqlTable.hadoop(spark), clock.instant()));
    return this;
  }

  /** Without the extension, the fixes are in Databricks' SQL. */
  public Advice execute() {
    boolean extended = SqlTable.hasExtension(spark);
    Subject subject =
        extended
            ? InspectSql.subject(TableRef.named(spark, table))
            : SqlTable.named(spark, table).subject(workload);
    return new Advisor(
            profile.with(changed), extended ? Dialect.DELTA_LAYOUT : Dialect.DATABRICKS, clock)
        .advise(subject, workload.ofLone(subject.survey().table()));
  }

  /** The advice, to be shown as text, JSON or HTML. */
  public Report report() {
    return Report.of(execute());
  }
}
