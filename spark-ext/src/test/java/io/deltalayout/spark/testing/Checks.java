package io.deltalayout.spark.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.WriteRules;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.Snapshot;
import scala.Option;

/** What must hold of a table after any rewrite. */
public final class Checks {
  private Checks() {}

  /**
   * Runs a statement, checks that stock Delta reads the same rows after it, and returns its result.
   */
  public static Row keepsRows(Session db, String table, String statement) {
    String path = db.path(table);
    List<String> before = rows(path);
    Row result = db.sql(statement).first();
    assertThat(rows(path)).as(statement).isEqualTo(before);
    return result;
  }

  private static final Session STOCK = Session.stock();

  public static List<String> rows(String path) {
    // The hash tells apart bytes that print alike.
    return STOCK.rows(
        "SELECT line, hash(line) FROM (SELECT string(struct(*)) line FROM %s)".formatted(path));
  }

  public static List<DataFile> files(Session db, String table) {
    TableRef ref = db.table(table);
    return LiveFiles.list(db.spark(), ref.snapshot(), List.of()).stream()
        .map(LiveFile::file)
        .toList();
  }

  /** The ways of rewriting that the last commit reports. */
  public static List<String> methods(Session db, String table) {
    Map<String, String> metrics =
        Scala.javaMap(
            db.table(table)
                .table()
                .deltaLog()
                .history()
                .getHistory(Option.apply(1))
                .head()
                .operationMetrics()
                .get());
    return Stream.of("Stitched", "Reordered", "Rewritten")
        .filter(method -> !metrics.get("numFiles" + method).equals("0"))
        .toList();
  }

  /** A parameter of the last commit, as DESCRIBE HISTORY shows it; empty if it has none. */
  public static String parameter(Session db, String table, String name) {
    return db.sql("DESCRIBE HISTORY " + table + " LIMIT 1")
        .first()
        .<String, String>getJavaMap(5)
        .getOrDefault(name, "");
  }

  /** Compares the statistics, as Delta parses them, with each file's rows. */
  public static void statisticsAreRight(Session db, String table) {
    Snapshot snapshot = db.table(table).snapshot();
    List<String> checks = new ArrayList<>(List.of("first(stats.numRecords) = count(*)"));
    for (TableColumn column :
        WriteRules.columnsWithStats(snapshot.metadata(), db.table(table).describe(snapshot))) {
      String physical =
          column.physicalPath().stream().map(SqlText::identifier).collect(Collectors.joining("."));
      String value = "t." + column.sqlName();
      checks.add("first(stats.nullCount.%s) = count_if(%s IS NULL)".formatted(physical, value));
      String min = "first(stats.minValues.%s)".formatted(physical);
      String max = "first(stats.maxValues.%s)".formatted(physical);
      String template =
          switch (column.type()) {
            case BOOLEAN, BINARY, OTHER -> "true";
            case INTEGER, FLOAT, DOUBLE, DECIMAL -> "%1$s <=> min(%3$s) AND %2$s <=> max(%3$s)";
            case STRING, DATE -> "nvl(%1$s <= min(%3$s), true) AND nvl(%2$s >= max(%3$s), true)";
            case TIMESTAMP, TIMESTAMP_NTZ ->
                "nvl(%1$s <= min(%3$s), true) AND nvl(%2$s + INTERVAL 1 MILLISECOND > max(%3$s), true)";
          };
      checks.add(template.formatted(min, max, value));
    }
    snapshot
        .withStats()
        .selectExpr("substring_index(path, '/', -1) AS log_name", "stats")
        .createOrReplaceTempView("logged");
    List<Row> perFile =
        db.sql(
                "SELECT %s FROM (SELECT *, _metadata.file_name AS file_name FROM %s) t JOIN logged ON file_name = log_name GROUP BY file_name"
                    .formatted(String.join(", ", checks), table))
            .collectAsList();
    assertThat(perFile).hasSameSizeAs(files(db, table));
    for (Row file : perFile) {
      IntStream.range(0, checks.size())
          .forEach(i -> assertThat(file.get(i)).as(checks.get(i)).isEqualTo(true));
    }
  }
}
