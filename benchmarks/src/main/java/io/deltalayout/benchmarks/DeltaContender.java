package io.deltalayout.benchmarks;

import io.deltalayout.table.ByteSize;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;

/** A Delta table and an OPTIMIZE statement, ours or stock. Stock Delta does all the reading. */
final class DeltaContender implements Contender {
  private final String name;
  private final Bench bench;
  private final Supplier<SparkSession> session;
  private final Map<String, String> settings = new HashMap<>();
  private String clause = "";
  private Path table;
  private Path marked;

  private DeltaContender(
      String name, Bench bench, Supplier<SparkSession> session, Path table, long targetBytes) {
    this.name = name;
    this.bench = bench;
    this.session = session;
    this.marked = table;
    this.table = bench.copyOf(table);
    settings.put("spark.databricks.delta.optimize.maxFileSize", Long.toString(targetBytes));
  }

  static DeltaContender ours(Bench bench, Path table, long targetBytes) {
    return new DeltaContender("ours", bench, bench::layout, table, targetBytes);
  }

  static DeltaContender stock(String name, Bench bench, Path table, long targetBytes) {
    return new DeltaContender(name, bench, bench::stock, table, targetBytes);
  }

  DeltaContender zorderBy(String columns) {
    clause = " ZORDER BY (" + columns + ")";
    return this;
  }

  DeltaContender clusterBy(String columns) {
    session.get().sql("ALTER TABLE %s CLUSTER BY (%s)".formatted(Bench.name(table), columns));
    return this;
  }

  DeltaContender with(String setting, Object value) {
    settings.put(setting, value.toString());
    return this;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void mark() {
    marked = bench.copyOf(table);
  }

  @Override
  public void reset() {
    Bench.delete(table);
    table = bench.copyOf(marked);
  }

  @Override
  public void optimize() {
    SparkSession spark = session.get();
    settings.forEach(spark.conf()::set);
    spark.sql("OPTIMIZE " + Bench.name(table) + clause).collect();
    settings.keySet().forEach(spark.conf()::unset);
  }

  @Override
  public void append(Function<SparkSession, Dataset<Row>> rows) {
    rows.apply(bench.stock()).write().format("delta").mode("append").save(table.toString());
  }

  @Override
  public Dataset<Row> rows() {
    return bench.stock().table(Bench.name(table));
  }

  /** The size of the files that their statistics leave for a filter. */
  double megabytesOfFiles(String filter) {
    SparkPlan scan = rows().where(filter).queryExecution().sparkPlan().collectLeaves().head();
    return (double) ((FileSourceScanExec) scan).relation().location().sizeInBytes() / ByteSize.MB;
  }
}
