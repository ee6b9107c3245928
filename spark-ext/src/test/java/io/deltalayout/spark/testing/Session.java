package io.deltalayout.spark.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.table.SqlText;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.AbstractThrowableAssert;

/** A new session in a new database, so that tests share no setting and no table name. */
public final class Session {
  private static final String VERSION = org.apache.spark.package$.MODULE$.SPARK_VERSION();
  public static final boolean IS_SPARK_3 = VERSION.startsWith("3.");

  private static final AtomicInteger DATABASES = new AtomicInteger();

  private final SparkSession spark;

  public Session(SparkSession parent) {
    spark = parent.newSession();
    String database = "test" + DATABASES.incrementAndGet();
    run("CREATE DATABASE " + database, "USE " + database);
  }

  /**
   * Skips the rest of a test on a Spark before {@code line}, or its Delta, which lacks {@code
   * what}.
   */
  public static void assumeSpark(String line, String what) {
    assumeTrue(VERSION.compareTo(line) >= 0, "Skipped: Spark " + VERSION + " lacks " + what);
  }

  public static Session layout() {
    return new Session(SharedSpark.LAYOUT);
  }

  /** Stock Delta. It has its own catalog, so it reaches our tables by {@link #path}. */
  public static Session stock() {
    return new Session(SharedSpark.STOCK);
  }

  /** Also makes the session the active one, which is where Delta looks for its settings. */
  public SparkSession spark() {
    SparkSession.setActiveSession(spark);
    return spark;
  }

  public Dataset<Row> sql(String statement) {
    return spark().sql(statement);
  }

  public void run(String... statements) {
    for (String statement : statements) {
      sql(statement).collect();
    }
  }

  /** The result as sorted lines of the form {@code 1 | a | NULL}. */
  public List<String> rows(String query) {
    return rows(sql(query));
  }

  public static List<String> rows(Dataset<Row> result) {
    return result.collectAsList().stream().map(Session::line).sorted().toList();
  }

  private static String line(Row row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> row.isNullAt(i) ? "NULL" : row.get(i).toString())
        .collect(Collectors.joining(" | "));
  }

  public AbstractThrowableAssert<?, ? extends Throwable> assertRefuses(String statement) {
    return assertThatThrownBy(() -> run(statement));
  }

  public String location(String table) {
    return table(table).table().deltaLog().dataPath().toUri().getPath();
  }

  /** The table as {@code delta.`location`}. */
  public String path(String table) {
    return "delta." + SqlText.identifier(location(table));
  }

  public long version(String table) {
    return table(table).snapshot().version();
  }

  public TableRef table(String name) {
    return TableRef.named(spark(), name);
  }
}
