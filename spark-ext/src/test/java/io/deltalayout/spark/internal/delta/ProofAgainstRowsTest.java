package io.deltalayout.spark.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.stats.Proof;
import io.deltalayout.stats.Proof.Verdict;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.Snapshot;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds what statistics are said to prove to the rows of files that stock Delta wrote. */
class ProofAgainstRowsTest {
  private static final int CONDITIONS = 400;
  private static final int FILES = 24;
  private static final String LONG = "x".repeat(30);

  /** Each column's values, in order, close around the places where statistics go wrong. */
  private record Sample(String name, String type, String widenedType, List<String> values) {
    Sample(String name, String type, String widenedType, String values) {
      this(name, type, widenedType, List.of(values.split(";", -1)));
    }

    String literal(int index, boolean isWidened) {
      return "CAST(%s AS %s)".formatted(values.get(index), isWidened ? widenedType : type);
    }
  }

  private static final List<Sample> COLUMNS =
      List.of(
          new Sample("i", "INT", "BIGINT", "-2147483648;-1;0;1;2;2147483647"),
          new Sample(
              "f",
              "FLOAT",
              "DOUBLE",
              "'-Infinity';-0.1;'-0.0';0;0.1;0.3;16777217;'Infinity';'NaN'"),
          new Sample("d", "DOUBLE", "DOUBLE", "-1E300;'-0.0';0;0.1;1E300;'Infinity';'NaN'"),
          new Sample(
              "m",
              "DECIMAL(30,10)",
              "DECIMAL(34,12)",
              "-1;0;0.0000000001;12345678901234567890.0000000001;12345678901234567890.0000000002"),
          new Sample(
              "s",
              "STRING",
              "STRING",
              "'';'a';'%1$s';'%1$sxa';'%1$sxxa';'%1$sxxb';'%1$sxx\uD83D\uDE00';'%1$sx\uD83D\uDE00z';X'FF'"
                  .formatted(LONG)),
          new Sample(
              "day",
              "DATE",
              "TIMESTAMP_NTZ",
              "'0001-01-01';'1582-10-10';'1969-12-31';'2024-03-01';'2024-03-02';'9999-12-31'"),
          new Sample(
              "ts",
              "TIMESTAMP",
              "TIMESTAMP",
              "'1883-11-18 12:00:00';'1969-12-31 23:59:59.9995';'2024-03-01';'2024-03-01 00:00:00.0001';'2024-03-01 00:00:00.0009';'2024-03-01 00:00:00.001'"),
          new Sample("p", "INT", "INT", "1;2"));

  private final Session stock = Session.stock();
  private final Random random = new Random(Long.getLong("seed", 14));
  private boolean isWidened;

  @ParameterizedTest
  @ValueSource(strings = {"as written", "deleted rows", "widened types", "missing statistics"})
  void noVerdictContradictsTheRows(String state) {
    stock.run(
        "SET spark.sql.session.timeZone = America/New_York",
        "SET spark.sql.parquet.datetimeRebaseModeInWrite = CORRECTED",
        "SET spark.sql.parquet.int96RebaseModeInWrite = CORRECTED",
        "SET spark.sql.files.maxRecordsPerFile = 3");
    String columns =
        COLUMNS.stream()
            .map(column -> column.name + " " + column.type)
            .collect(Collectors.joining(", "));
    stock.run(
        "CREATE TABLE t (id INT, %s) USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = true)"
            .formatted(columns));
    insert();
    switch (state) {
      case "deleted rows" -> stock.run("DELETE FROM t WHERE pmod(hash(id), 3) = 0");
      case "widened types" -> widen();
      case "missing statistics" -> {
        stock.run("ALTER TABLE t SET TBLPROPERTIES (delta.dataSkippingNumIndexedCols = 3)");
        insert();
        stock.run("SET spark.databricks.delta.stats.collect = false");
        insert();
      }
      default -> {}
    }

    Map<Verdict, Integer> verdicts =
        check(Stream.generate(() -> condition(2)).limit(CONDITIONS).toList());

    // A proof that says nothing would never be wrong.
    assertThat(verdicts.get(Verdict.NO_ROW)).isGreaterThan(FILES * CONDITIONS / 10);
    assertThat(verdicts.get(Verdict.EVERY_ROW)).isGreaterThan(FILES * CONDITIONS / 20);
  }

  private void widen() {
    Session.assumeSpark("4.0", "type widening beyond integers");
    stock.run(
        "ALTER TABLE t SET TBLPROPERTIES (delta.enableTypeWidening = true, 'delta.feature.timestampNtz' = 'supported')");
    for (Sample column : COLUMNS) {
      if (!column.type.equals(column.widenedType)) {
        stock.run(
            "ALTER TABLE t ALTER COLUMN %s TYPE %s".formatted(column.name, column.widenedType));
      }
    }
    isWidened = true;
  }

  /** Three rows make a file, and hold neighbouring values or NULLs. */
  private void insert() {
    List<String> rows = new ArrayList<>();
    for (int file = 0; file < FILES; file++) {
      int[] firsts =
          COLUMNS.stream().mapToInt(column -> random.nextInt(column.values.size())).toArray();
      int[] nullsInThree = random.ints(COLUMNS.size(), -4, 4).toArray();
      for (int row = 0; row < 3; row++) {
        List<String> values = new ArrayList<>(List.of(Integer.toString(rows.size())));
        for (int i = 0; i < COLUMNS.size() - 1; i++) {
          int index = Math.min(firsts[i] + random.nextInt(2), COLUMNS.get(i).values.size() - 1);
          values.add(row < nullsInThree[i] ? "NULL" : COLUMNS.get(i).literal(index, false));
        }
        values.add(file % 3 == 0 ? "NULL" : Integer.toString(file % 3));
        rows.add("(" + String.join(", ", values) + ")");
      }
    }
    stock.run("INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES " + String.join(", ", rows));
  }

  private String condition(int depth) {
    Sample column = COLUMNS.get(random.nextInt(COLUMNS.size()));
    Supplier<String> value =
        () ->
            random.nextInt(20) == 0
                ? "NULL"
                : column.literal(
                    random.nextInt(column.values.size()), isWidened && random.nextBoolean());
    return switch (random.nextInt(depth == 0 ? 5 : 9)) {
      case 0 -> column.name + (random.nextBoolean() ? " IS NULL" : " IS NOT NULL");
      case 1 -> "%s IN (%s, %s)".formatted(column.name, value.get(), value.get());
      case 2 -> "%s %s %s".formatted(value.get(), operator(), column.name);
      case 3, 4 -> "%s %s %s".formatted(column.name, operator(), value.get());
      case 5, 6 -> "NOT (%s)".formatted(condition(depth - 1));
      default ->
          "(%s) %s (%s)"
              .formatted(
                  condition(depth - 1), random.nextBoolean() ? "AND" : "OR", condition(depth - 1));
    };
  }

  private String operator() {
    return List.of("<", "<=", "=", "<=>", "<>", ">=", ">").get(random.nextInt(7));
  }

  private Map<Verdict, Integer> check(List<String> conditions) {
    TableRef table = stock.table("t");
    Snapshot snapshot = table.snapshot();
    TableState state = table.describe(snapshot);
    stock.run(
        "SET spark.sql.codegen.factoryMode = NO_CODEGEN",
        "SET spark.sql.codegen.wholeStage = false");
    String truths =
        conditions.stream().map("coalesce(%s, false)"::formatted).collect(Collectors.joining(", "));
    Map<String, List<Row>> rowsByFile =
        stock
            .sql("SELECT _metadata.file_name, %s FROM t".formatted(truths))
            .collectAsList()
            .stream()
            .collect(Collectors.groupingBy(row -> row.getString(0)));
    List<DataFile> files = Checks.files(stock, "t");
    Map<Verdict, Integer> counts = new EnumMap<>(Verdict.class);
    for (int i = 0; i < conditions.size(); i++) {
      Expression resolved =
          PartitionFilters.resolve(
              table, snapshot, Plans.parseExpression(stock.spark(), conditions.get(i)));
      Function<DataFile, Verdict> proof =
          Proof.of(new Conditions(state, snapshot.schema()).of(resolved), state);
      for (DataFile file : files) {
        Verdict verdict = proof.apply(file);
        counts.merge(verdict, 1, Integer::sum);
        for (Row row : Objects.requireNonNull(rowsByFile.get(file.path().replaceAll(".*/", "")))) {
          assertThat(verdict)
              .as("%s in %s", conditions.get(i), file)
              .isNotEqualTo(row.getBoolean(i + 1) ? Verdict.NO_ROW : Verdict.EVERY_ROW);
        }
      }
    }
    return counts;
  }
}
