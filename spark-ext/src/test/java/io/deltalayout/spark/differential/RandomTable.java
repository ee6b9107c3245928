package io.deltalayout.spark.differential;

import io.deltalayout.spark.testing.AnyRows;
import io.deltalayout.spark.testing.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A seeded table {@code t}, a smaller {@code s} of the same form, and the session's settings. Each
 * has a rising {@code id} and {@code ts}, a small {@code k}, a {@code p} that may partition it, and
 * columns of random types and habits.
 */
final class RandomTable {
  static final int ROWS = 2400;
  private static final int POOL = 30;

  /**
   * One column.
   *
   * @param value SQL over {@code id} and the columns of the pool of drawn rows
   */
  record Field(String name, String definition, String value) {}

  private final Dice dice;
  private final String poolColumns;
  private final List<Row> pool;
  private final List<Field> fields = new ArrayList<>();
  private final List<String> properties;
  private final List<String> settings;
  private final boolean isPartitioned;
  private final boolean gainsItsLastColumn;

  RandomTable(Dice dice) {
    this.dice = dice;
    poolColumns = AnyRows.fields(dice.random(), 3, 2);
    pool = AnyRows.draw(dice.random(), poolColumns, POOL - 1);
    isPartitioned = dice.oneIn(2);
    gainsItsLastColumn = dice.oneIn(4);
    properties = features();
    settings = sessionSettings();
    fields.add(new Field("id", dice.pick("BIGINT", "BIGINT NOT NULL"), "id"));
    fields.add(
        new Field(
            "ts",
            "TIMESTAMP",
            "timestamp_seconds(1704067200 + 600 * "
                + dice.pick(
                    "id", "id", "IF(id % 97 = 0, id DIV 9, id)", "nullif(id, id DIV 50 * 50)")
                + ")"));
    fields.add(partitionColumn());
    boolean hasDefault = dice.oneIn(4);
    fields.add(new Field("k", hasDefault ? "INT DEFAULT 2" : "INT", "int(pmod(xxhash64(id), 3))"));
    if (hasDefault) {
      properties.add("'delta.feature.allowColumnDefaults' = 'supported'");
    }
    for (StructField drawn : StructType.fromDDL(poolColumns).fields()) {
      fields.add(new Field(drawn.name(), drawn.dataType().sql(), withNulls(drawn.name())));
    }
    for (int i = 0; i < 2; i++) {
      fields.add(computed("x" + i));
    }
  }

  private List<String> features() {
    List<String> chosen = dice.some(2, "delta.enableChangeDataFeed = true");
    chosen.addAll(dice.some(3, "delta.enableDeletionVectors = true"));
    chosen.addAll(
        dice.some(
            5,
            "delta.enableRowTracking = true",
            "delta.columnMapping.mode = " + dice.pick("'name'", "'id'")));
    chosen.addAll(
        dice.some(
            10,
            "delta.enableTypeWidening = true",
            "delta.enableInCommitTimestamps = true",
            "delta.checkpointPolicy = 'v2'",
            "delta.dataSkippingNumIndexedCols = 4",
            "delta.autoOptimize.optimizeWrite = true",
            "delta.randomizeFilePrefixes = true",
            "delta.checkpointInterval = 4"));
    chosen.add("'delta.feature.timestampNtz' = 'supported'");
    return chosen;
  }

  private List<String> sessionSettings() {
    List<String> chosen =
        dice.some(
            4,
            "spark.sql.parquet.compression.codec = "
                + dice.pick("zstd", "gzip", "lz4", "uncompressed"),
            "spark.sql.session.timeZone = " + dice.pick("America/Chicago", "Asia/Kathmandu"),
            "spark.sql.autoBroadcastJoinThreshold = " + dice.pick("-1", "8k"),
            "spark.databricks.delta.optimize.maxFileSize = 40000");
    chosen.addAll(
        dice.some(
            12,
            "spark.sql.adaptive.enabled = false",
            "spark.sql.ansi.enabled = " + dice.pick("true", "false"),
            "spark.sql.caseSensitive = true",
            "spark.sql.files.maxRecordsPerFile = 500",
            "spark.sql.parquet.enableVectorizedReader = false",
            "spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS",
            "spark.sql.parquet.datetimeRebaseModeInWrite = LEGACY",
            "spark.sql.parquet.writeLegacyFormat = true",
            "parquet.writer.version = v2"));
    return chosen;
  }

  private Field partitionColumn() {
    return switch (dice.below(6)) {
      case 0 -> new Field("p", "STRING", "elt(int(id % 3) + 1, 'a', 'b %2F:=', NULL)");
      case 1 -> new Field("p", "STRING", "elt(int(id % 3) + 1, 'a', '', 'B')");
      case 2 -> new Field("p", "DATE", "date_add(DATE '2024-01-01', int(id DIV 1200))");
      case 3 -> new Field("p", "CHAR(3)", "elt(int(id % 2) + 1, 'US', 'GBR')");
      case 4 -> new Field("p", "DECIMAL(5,2)", "CAST(id % 2 / 2 AS DECIMAL(5,2))");
      default -> new Field("p", "INT", "int(nullif(id DIV 800 % 3, 2))");
    };
  }

  private Field computed(String name) {
    String key = dice.pick("id", "id % 7", "id % 500", "xxhash64(id) % 40");
    String[] typeAndValue =
        dice.pick(
                "STRING | md5(string(#))",
                "STRING | repeat(sha2(string(# % 9), 256), 40)",
                "CHAR(4) | hex(pmod(#, 300))",
                "VARCHAR(8) | hex(pmod(#, 99999))",
                "TIMESTAMP_NTZ | TIMESTAMP_NTZ '2024-03-10 01:00:00' + make_dt_interval(0, 0, int(#), 0.000999)",
                "DOUBLE | element_at(array(double('NaN'), -0.0D, double('Infinity'), # / 7D), int(pmod(#, 4)) + 1)",
                "ARRAY<TINYINT> | array_repeat(tinyint(# % 100), int(pmod(#, 60)))",
                "STRUCT<a: BIGINT, b: STRUCT<c: CHAR(2)>> | named_struct('a', #, 'b', named_struct('c', 'x'))",
                Session.IS_SPARK_3
                    ? "BIGINT | #"
                    : "VARIANT | parse_json(concat('{\"a\":', #, '}'))")
            .split(" \\| ", 2);
    return new Field(
        name, typeAndValue[0], withNulls(typeAndValue[1].replace("#", "(" + key + ")")));
  }

  private String withNulls(String value) {
    return dice.pick("#", "#", "IF(id % 10 = 1, NULL, #)", "IF(id % 200 = 1, #, NULL)")
        .replace("#", value);
  }

  List<Field> fields() {
    return fields;
  }

  boolean isPartitioned() {
    return isPartitioned;
  }

  boolean has(String property) {
    return properties.stream().anyMatch(set -> set.contains(property));
  }

  /**
   * A query for the rows whose ids are {@code id}, an expression of {@code n} from 0 up to the
   * count.
   */
  String rows(String id, int count, int tasks) {
    return rows(fields, id, count, tasks);
  }

  private static String rows(List<Field> columns, String id, int count, int tasks) {
    return "SELECT /*+ BROADCAST(pool) */ %s FROM (SELECT %s id FROM range(0, %s, 1, %s) r(n)) LEFT JOIN pool ON place = pmod(xxhash64(id), %s)"
        .formatted(
            columns.stream()
                .map(field -> field.value() + " " + field.name())
                .collect(Collectors.joining(", ")),
            id,
            count,
            tasks,
            POOL);
  }

  void createIn(Session db) {
    settings.forEach(setting -> db.run("SET " + setting));
    AnyRows.dataFrame(db, pool, poolColumns)
        .selectExpr("*", "monotonically_increasing_id() place")
        .createOrReplaceTempView("pool");
    List<Field> first = fields.subList(0, fields.size() - (gainsItsLastColumn ? 1 : 0));
    for (String table : List.of("t", "s")) {
      db.run(
          "CREATE TABLE %s (%s) USING delta %s TBLPROPERTIES (%s)"
              .formatted(
                  table,
                  definitions(first),
                  isPartitioned ? "PARTITIONED BY (p)" : "",
                  String.join(", ", properties)),
          "INSERT INTO %s %s"
              .formatted(
                  table,
                  table.equals("t")
                      ? rows(first, "n", ROWS, 3)
                      : rows(first, "n * 11 + 5", 200, 1)));
      if (gainsItsLastColumn) {
        db.run(
            "ALTER TABLE %s ADD COLUMNS (%s)"
                .formatted(table, definitions(fields.subList(first.size(), fields.size()))));
      }
    }
  }

  private static String definitions(List<Field> columns) {
    return columns.stream()
        .map(field -> field.name() + " " + field.definition())
        .collect(Collectors.joining(", "));
  }

  @Override
  public String toString() {
    return "(%s), partitioned: %s, %s, %s"
        .formatted(definitions(fields), isPartitioned, properties, settings);
  }
}
