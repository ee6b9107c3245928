package io.deltalayout.spark.internal.inspect;

import io.deltalayout.advisor.Advisor;
import io.deltalayout.advisor.Dialect;
import io.deltalayout.advisor.Subject;
import io.deltalayout.advisor.Thresholds;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.log.TableLog;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.spark.ops.upkeep.ScanEstimate;
import io.deltalayout.storagesets.StorageSet;
import io.deltalayout.table.SqlText;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.types.StructType;

/** The SQL for looking at a table: advice, storage sets and the dry run of a query. */
public final class InspectSql {
  private static final String FINDINGS = "rule STRING, severity STRING, message STRING, fix STRING";
  private static final String SETS =
      "version BIGINT, committed_at TIMESTAMP, operation STRING, partition_id STRING,"
          + " state STRING, total_files BIGINT, total_bytes BIGINT, garbage_since TIMESTAMP";
  private static final String SCANS =
      "table_name STRING, scan_files BIGINT, scan_bytes BIGINT, scan_partitions BIGINT,"
          + " total_files BIGINT, total_bytes BIGINT";

  private InspectSql() {}

  public static void injectInto(SparkSessionExtensions extensions) {
    new TableFunction("layout_advice", FINDINGS, 0, (table, none) -> findings(table))
        .injectInto(extensions);
    new TableFunction("layout_storage_sets", SETS, 0, (table, none) -> sets(table))
        .injectInto(extensions);
  }

  private static Stream<Row> findings(TableRef table) {
    Advisor advisor = new Advisor(Thresholds.DATABRICKS, Dialect.DELTA_LAYOUT, Clock.systemUTC());
    return advisor.advise(subject(table), Workload.NONE).findings().stream()
        .map(f -> TableFunction.row(f.rule(), f.severity(), f.message(), f.fix()));
  }

  /** Reads a table for the advisor, on the driver and with no Spark job. */
  public static Subject subject(TableRef table) {
    table.requireUndecorated("Advice");
    DeltaLog log = table.table().deltaLog();
    Configuration hadoop = log.newDeltaHadoopConf();
    String sqlName =
        Scala.optional(table.table().catalogTable())
            .map(entry -> entry.identifier().quotedString())
            .orElse(SqlText.ofPath(log.dataPath().toString()));
    TableLog read = TableLog.open(table.name(), log.dataPath(), hadoop);
    return Subject.read(read, sqlName, hadoop, Snapshots.sessionZone(table.spark()), () -> {});
  }

  private static Stream<Row> sets(TableRef table) {
    return StorageSets.of(table).stream().map(InspectSql::row);
  }

  private static Row row(StorageSet set) {
    return TableFunction.row(
        set.commit().map(StorageSet.Commit::version),
        set.commit().map(StorageSet.Commit::committedAt),
        set.commit().flatMap(StorageSet.Commit::operation),
        set.partitionId(),
        set.state().name(),
        set.files(),
        set.bytes(),
        set.garbageSince());
  }

  /**
   * A query is told by its first word, because Spark runs some statements, such as CALL and EXECUTE
   * IMMEDIATE, while it analyzes them.
   */
  public static Optional<LogicalPlan> parse(Tokens tokens) {
    if (!tokens.accept("DRY", "RUN")
        || Stream.of("SELECT", "WITH", "FROM", "TABLE", "VALUES", "(").noneMatch(tokens::at)) {
      return Optional.empty();
    }
    LogicalPlan query = tokens.statement();
    return Optional.of(
        StatementPlan.withMarkers(
            change -> dryRun(Trees.replace(query, node -> Trees.mapExpressions(node, change)))));
  }

  private static StatementPlan dryRun(LogicalPlan query) {
    Function<SparkSession, List<Row>> run =
        spark -> ScanEstimates.of(spark, query).stream().map(InspectSql::row).toList();
    return new StatementPlan("DryRunQuery", StructType.fromDDL(SCANS), run);
  }

  private static Row row(ScanEstimate s) {
    return TableFunction.row(
        s.table(),
        s.scanFiles(),
        s.scanBytes(),
        s.scanPartitions(),
        s.totalFiles(),
        s.totalBytes());
  }
}
