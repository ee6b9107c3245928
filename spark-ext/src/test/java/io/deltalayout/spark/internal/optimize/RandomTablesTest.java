package io.deltalayout.spark.internal.optimize;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.AnyRows;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.DataFile;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Pass {@code -Dseeds=200} to try more schemas than the usual few. */
class RandomTablesTest {

  private final Session db = Session.layout();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keepsEveryRowAndBoundsEveryValue(int seed) {
    Random random = new Random(31L * seed * 1_000_003);
    String columns =
        "k1 %s, k2 %s, %s"
            .formatted(
                AnyRows.simpleType(random),
                AnyRows.simpleType(random),
                AnyRows.fields(random, 5, 2));
    db.run(
        "SET parquet.writer.version = " + (seed % 2 == 0 ? "v1" : "v2"),
        "SET spark.sql.parquet.writeLegacyFormat = " + (seed % 3 == 2),
        "SET spark.sql.parquet.compression.codec = "
            + List.of("snappy", "zstd", "gzip", "uncompressed").get(seed % 4),
        "SET spark.databricks.delta.optimize.zorder.checkStatsCollection.enabled = false");
    List<Row> drawn = AnyRows.draw(random, columns, 60);
    // Repeats give dictionaries something to hold.

    List<Row> repeated = random.ints(300, 0, drawn.size()).mapToObj(drawn::get).toList();
    AnyRows.dataFrame(db, repeated, columns)
        .repartition(3)
        .write()
        .format("delta")
        .saveAsTable("t");
    long bytes = Checks.files(db, "t").stream().mapToLong(DataFile::bytes).sum();
    db.run(
        "SET spark.databricks.delta.optimize.maxFileSize = " + bytes / 4,
        "RESET parquet.writer.version",
        "RESET spark.sql.parquet.writeLegacyFormat");

    Checks.keepsRows(db, "t", "OPTIMIZE t ZORDER BY (k1, k2)");
    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");
    Checks.statisticsAreRight(db, "t");

    db.run("SET spark.deltalayout.optimize.taskMemory = 0");
    Checks.keepsRows(db, "t", "OPTIMIZE t FULL ZORDER BY (k2, k1)");

    Checks.keepsRows(db, "t", "UPDATE t SET k1 = k1");
    Checks.statisticsAreRight(db, "t");
  }

  @Test
  void keepsTheValuesThatFormatsFindHard() {
    db.run(
        "CREATE TABLE t USING delta TBLPROPERTIES ('layout.targetFileSize' = '24kb') AS SELECT id,"
            + " element_at(array(double('NaN'), -0.0D, 0D, double('Infinity'), double('-Infinity'), NULL, id * 1D), int(id % 7 + 1)) d,"
            + " element_at(array(repeat('é', 300), concat(repeat('z', 32), '\\U0010FFFF'), string(unhex('FF41')), '', NULL), int(id % 5 + 1)) s,"
            + " element_at(array(TIMESTAMP'0001-01-01 00:00:00.000001', TIMESTAMP'1969-12-31 23:59:59.999999', NULL), int(id % 3 + 1)) t,"
            + " TIMESTAMP_NTZ'2024-03-10 02:30:00.000999' + make_interval(0, 0, 0, 0, 0, 0, id % 11) n,"
            + (Session.IS_SPARK_3 ? "" : " parse_json(concat('{\"a\":', id, '}')) v,")
            + " if(id % 4 = 0, NULL, named_struct('l', if(id % 8 = 1, NULL, array_repeat(array(id, NULL), int(id % 3))))) nested"
            + " FROM range(0, 6000, 1, 2)");

    Checks.keepsRows(db, "t", "OPTIMIZE t ZORDER BY (d, s, t, n)");

    assertThat(Checks.methods(db, "t")).containsExactly("Reordered");

    Checks.statisticsAreRight(db, "t");
    for (String filter :
        List.of(
            "d = double('NaN')",
            "d = 0",
            "d > 5000",
            "s > 'zz'",
            "s = repeat('é', 300)",
            "t < '1970-01-01'",
            "s IS NULL")) {
      assertThat(db.rows("SELECT count(*) FROM t WHERE " + filter))
          .as(filter)
          .isEqualTo(db.rows("SELECT count_if(%s) FROM t".formatted(filter)));
    }
  }
}
