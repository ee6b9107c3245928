package io.deltalayout.spark.differential;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.DataFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.delta.DeltaHistoryManager;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.util.FileNames;

/** One of the two twins: a session with or without our extension, and its table {@code t}. */
final class Side {
  /**
   * What a statement did.
   *
   * @param result its rows, or that it failed
   * @param files the bytes of each live file, by its path
   * @param filtered a digest of each row that a filter finds
   */
  record Outcome(
      List<String> result,
      Map<String, String> rowMetrics,
      Map<String, Long> files,
      List<String> filtered,
      List<String> feed) {}

  private final Session db;
  private final RandomTable table;
  private long version;
  private String failure = "";

  Side(Session db, RandomTable table) {
    this.db = db;
    this.table = table;
    db.run("SET spark.sql.ui.explainMode = simple");
    table.createIn(db);
    version = db.version("t");
  }

  String lastFailure() {
    return failure;
  }

  Outcome play(List<String> statements, String filter) {
    List<String> result = List.of();
    try {
      for (String statement : statements) {
        result = db.rows(statement);
      }
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      failure = ExceptionUtils.getStackTrace(e);
      result = List.of("failed");
    }
    long before = version;
    Snapshot snapshot = db.table("t").snapshot();
    version = snapshot.version();
    boolean changedRows =
        version > before
            && statements.stream()
                .noneMatch(statement -> statement.matches("(ALTER|OPTIMIZE|REORG) .*"));
    List<String> feed =
        changedRows && table.has("ChangeDataFeed")
            ? db.rows(
                "SELECT _change_type, %s FROM table_changes('t', %s)"
                    .formatted(digest(), before + 1))
            : List.of();
    String reads = "SELECT %s FROM t WHERE %s".formatted(digest(), filter);
    return new Outcome(
        result, changedRows ? rowMetrics(snapshot) : Map.of(), files("t"), db.rows(reads), feed);
  }

  /** Binary values print alike when they are not, and a map has no hash. */
  private String digest() {
    return "id, xxhash64(to_json(struct(%s)))"
        .formatted(
            table.fields().stream().map(RandomTable.Field::name).collect(Collectors.joining(", ")));
  }

  /** Rows copied depend on which rows share a file, which is just what differs. */
  private static Map<String, String> rowMetrics(Snapshot snapshot) {
    DeltaLog log = snapshot.deltaLog();
    CommitInfo commit =
        DeltaHistoryManager.getCommitInfoOpt(
                log.store(),
                FileNames.unsafeDeltaFile(log.logPath(), snapshot.version()),
                log.newDeltaHadoopConf())
            .get();
    Map<String, String> metrics = new TreeMap<>(Scala.javaMap(commit.operationMetrics().get()));
    String layoutBound =
        commit.operation().equals("MERGE") || commit.operationParameters().contains("predicate")
            ? ".*(Copied|Output).*"
            : ".*Copied.*";
    metrics
        .entrySet()
        .removeIf(
            metric ->
                !metric.getKey().contains("Rows")
                    || metric.getKey().matches(layoutBound)
                    || metric.getValue().equals("0"));
    return metrics;
  }

  Map<String, Long> files(String name) {
    return Checks.files(db, name).stream()
        .collect(Collectors.toMap(DataFile::path, DataFile::bytes));
  }

  /** Every row, as the other side's session reads it. */
  List<String> rowsReadBy(Side reader) {
    return reader.db.rows("SELECT %s FROM %s".formatted(digest(), db.path("t")));
  }

  void drop() {
    db.run("DROP TABLE t", "DROP TABLE s");
  }
}
