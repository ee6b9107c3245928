package io.deltalayout.spark.internal.portable;

import io.deltalayout.LayoutException;
import io.deltalayout.advisor.Subject;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.log.TableLog;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionSummary;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/**
 * A Delta table as SQL shows it, on any runtime and with no extension.
 *
 * @param info its name is as SQL spells it, with no decorator
 * @param decorator the one partition that a name like {@code t$20240301} selects
 */
public record SqlTable(SparkSession spark, TableState info, Optional<TimePartition> decorator) {

  /** Whether the session has Delta Layout's extension, and with it open-source Delta. */
  public static boolean hasExtension(SparkSession spark) {
    return spark.catalog().functionExists("layout_advice");
  }

  /** Splits a name as SQL spells it. */
  public static List<String> nameParts(String name) {
    try {
      List<List<String>> names = SqlText.columnPaths(name);
      if (names.size() == 1) {
        return names.get(0);
      }
      throw new IllegalArgumentException("expected one name");
    } catch (IllegalArgumentException e) {
      throw new LayoutException(
          "'%s' is no table name. Put backticks around odd parts.".formatted(name), e);
    }
  }

  /** Delta takes only an absolute path as a table's name. */
  public static List<String> namePartsOfPath(SparkSession spark, String path) {
    try {
      Path given = new Path(path);
      return List.of("delta", given.getFileSystem(hadoop(spark)).makeQualified(given).toString());
    } catch (IOException e) {
      throw new LayoutException("Cannot reach %s: %s".formatted(path, e.getMessage()), e);
    }
  }

  public static Configuration hadoop(SparkSession spark) {
    return spark.sessionState().newHadoopConf();
  }

  /** A table that really has a decorated name wins. */
  public static SqlTable named(SparkSession spark, List<String> nameParts) {
    try {
      return new SqlTable(spark, describe(spark, SqlText.path(nameParts)), Optional.empty());
    } catch (Exception e) { // Spark throws its checked AnalysisException without declaring it.
      String last = nameParts.get(nameParts.size() - 1);
      int dollar = last.lastIndexOf('$');
      if (dollar <= 0) {
        throw e;
      }
      List<String> base = new ArrayList<>(nameParts);
      base.set(base.size() - 1, last.substring(0, dollar));
      TableState info = describe(spark, SqlText.path(base));
      return new SqlTable(spark, info, Optional.of(info.decorator(last.substring(dollar + 1))));
    }
  }

  private static TableState describe(SparkSession spark, String name) {
    Row detail = spark.sql("DESCRIBE DETAIL " + name).first();
    if (!"delta".equals(detail.getAs("format"))) {
      throw new LayoutException(name + " is not a Delta table.");
    }
    return TableState.of(
        name,
        detail.getAs("location"),
        spark.sql("DESCRIBE HISTORY " + name + " LIMIT 1").first().<Long>getAs("version"),
        spark.table(name).schema().json(),
        detail.getList(detail.fieldIndex("partitionColumns")),
        detail.getJavaMap(detail.fieldIndex("properties")),
        Set.copyOf(detail.getList(detail.fieldIndex("tableFeatures"))));
  }

  ZoneId zone() {
    return ZoneId.of(spark.conf().get("spark.sql.session.timeZone"), ZoneId.SHORT_IDS);
  }

  /** Empty where the runtime keeps the table's storage from us, as Unity Catalog does. */
  Optional<TableLog> log() {
    try {
      return Optional.of(TableLog.open(info.name(), new Path(info.location()), hadoop(spark)));
    } catch (LayoutException unreadable) {
      LoggerFactory.getLogger(SqlTable.class).info("Asking SQL instead of the log", unreadable);
      return Optional.empty();
    }
  }

  /** As {@code layout_partitions}. */
  public List<PartitionSummary> partitions() {
    List<DataFile> files = new ArrayList<>();
    log()
        .ifPresentOrElse(
            log -> log.forEachFile(zone(), files::add),
            () -> new SqlListing(this).forEachFile(List.of(), files::add));
    if (decorator.isPresent()) {
      files.removeIf(file -> !decorator.equals(info.partitioning().timeOf(file.partition())));
    }
    return PartitionSummary.of(info, files.stream());
  }

  /** Reads the table for the advisor. If SQL must be asked, the workload picks columns. */
  public Subject subject(Workload workload) {
    return log()
        .map(log -> Subject.read(log, info.name(), hadoop(spark), zone(), () -> {}))
        .orElseGet(() -> new SqlListing(this).subject(workload));
  }
}
