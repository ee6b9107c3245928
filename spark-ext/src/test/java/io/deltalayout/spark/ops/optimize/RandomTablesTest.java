package io.deltalayout.spark.ops.optimize;

import static org.assertj.core.api.Assertions.assertThat;

import com.holdenkarau.spark.testing.DataframeGenerator;
import io.deltalayout.spark.delta.Scala;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.scalacheck.Gen;
import org.scalacheck.rng.Seed;

/** Pass {@code -Dseeds=200} to try more schemas than the usual few. */
class RandomTablesTest {
  private static final List<String> SIMPLE_TYPES =
      List.of(
          "BOOLEAN",
          "BYTE",
          "SHORT",
          "INT",
          "LONG",
          "FLOAT",
          "DOUBLE",
          "STRING",
          "BINARY",
          "DATE",
          "TIMESTAMP",
          "DECIMAL(7,2)",
          "DECIMAL(18,0)",
          "DECIMAL(38,10)");

  private final Session db = Session.layout();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keepsEveryRowAndBoundsEveryValue(int seed) {
    Random random = new Random(31L * seed * 1_000_003);
    String columns =
        "k1 %s, k2 %s, %s".formatted(simpleType(random), simpleType(random), fields(random, 5, 2));
    // The generator's decimals ignore their precision, so integers stand in for them.
    StructType schema =
        StructType.fromDDL(
            columns
                .replace("DECIMAL(7,2)", "SHORT")
                .replace("DECIMAL(18,0)", "INT")
                .replace("DECIMAL(38,10)", "LONG"));
    db.run(
        "SET parquet.writer.version = " + (seed % 2 == 0 ? "v1" : "v2"),
        "SET spark.sql.parquet.writeLegacyFormat = " + (seed % 3 == 2),
        "SET spark.sql.parquet.compression.codec = "
            + List.of("snappy", "zstd", "gzip", "uncompressed").get(seed % 4),
        "SET spark.databricks.delta.optimize.zorder.checkStatsCollection.enabled = false");
    Gen<Row> anyRow = DataframeGenerator.getRowGenerator(schema);
    List<Row> drawn = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      drawn.add(anyRow.pureApply(smallCollections(), Seed.apply(random.nextLong()), 100));
    }
    // Repeats give dictionaries something to hold, and the row of NULLs reaches every column.
    drawn.add(RowFactory.create(new Object[schema.size()]));
    List<Row> repeated = random.ints(300, 0, drawn.size()).mapToObj(drawn::get).toList();
    db.spark()
        .createDataFrame(repeated, schema)
        .to(StructType.fromDDL(columns))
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

  /** ScalaCheck calls its defaults {@code default}, which Java cannot spell. */
  private static Gen.Parameters smallCollections() {
    Object defaults =
        Scala.unchecked(() -> MethodUtils.invokeMethod(Gen.Parameters$.MODULE$, "default"));
    return ((Gen.Parameters) defaults).withSize(6);
  }

  private static String simpleType(Random random) {
    return SIMPLE_TYPES.get(random.nextInt(SIMPLE_TYPES.size()));
  }

  private static String fields(Random random, int count, int depth) {
    return IntStream.range(0, count)
        .mapToObj(i -> "c" + i + " " + type(random, depth))
        .collect(Collectors.joining(", "));
  }

  private static String type(Random random, int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(6)) {
      case 0 -> "ARRAY<%s>".formatted(type(random, depth - 1));
      case 1 -> "MAP<INT, %s>".formatted(type(random, depth - 1));
      case 2 -> "STRUCT<%s>".formatted(fields(random, 2, depth - 1));
      default -> simpleType(random);
    };
  }
}
