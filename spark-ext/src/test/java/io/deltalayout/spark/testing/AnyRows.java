package io.deltalayout.spark.testing;

import com.holdenkarau.spark.testing.DataframeGenerator;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.scalacheck.Gen;
import org.scalacheck.rng.Seed;

/**
 * Seeded types, and rows from spark-testing-base, which favours the values at each type's edges.
 */
public final class AnyRows {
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

  private AnyRows() {}

  public static String simpleType(Random random) {
    return SIMPLE_TYPES.get(random.nextInt(SIMPLE_TYPES.size()));
  }

  /** Columns {@code c0}, {@code c1} and so on, nested at most so deep. */
  public static String fields(Random random, int count, int depth) {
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

  /** So many rows, and then one of NULLs, which reaches every column. */
  public static List<Row> draw(Random random, String columns, int count) {
    Gen<Row> anyRow = DataframeGenerator.getRowGenerator(drawnAs(columns));
    List<Row> drawn = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      drawn.add(anyRow.pureApply(smallCollections(), Seed.apply(random.nextLong()), 100));
    }
    drawn.add(RowFactory.create(new Object[drawnAs(columns).size()]));
    return drawn;
  }

  public static Dataset<Row> dataFrame(Session db, List<Row> drawn, String columns) {
    return db.spark().createDataFrame(drawn, drawnAs(columns)).to(StructType.fromDDL(columns));
  }

  /** The generator's decimals ignore their precision, so integers stand in for them. */
  private static StructType drawnAs(String columns) {
    return StructType.fromDDL(
        columns
            .replace("DECIMAL(7,2)", "SHORT")
            .replace("DECIMAL(18,0)", "INT")
            .replace("DECIMAL(38,10)", "LONG"));
  }

  /** ScalaCheck calls its defaults {@code default}, which Java cannot spell. */
  private static Gen.Parameters smallCollections() {
    Object defaults =
        Scala.unchecked(() -> MethodUtils.invokeMethod(Gen.Parameters$.MODULE$, "default"));
    return ((Gen.Parameters) defaults).withSize(6);
  }
}
