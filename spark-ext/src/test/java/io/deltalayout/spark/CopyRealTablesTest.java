package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.spark.testing.SharedData;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables that other writers and old versions made. */
@Tag("slow")
class CopyRealTablesTest {
  private static final Session DB = Session.layout();
  private static final Session STOCK = Session.stock();

  static List<String> partitionedTables() {
    return SharedData.tables("partitioned(");
  }

  @ParameterizedTest
  @MethodSource("partitionedTables")
  void copiesIntoANewTableWithEqualRows(String name, @TempDir Path folder) throws IOException {
    String source = "delta." + SqlText.identifier(SharedData.copyOfTable(name, folder).toString());
    String partitionedBy =
        String.join(
            ", ", DB.table(source).describe(DB.table(source).snapshot()).partitioning().sqlItems());
    DB.run(
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t (%s) USING delta PARTITIONED BY (%s)"
            .formatted(DB.sql("TABLE " + source).schema().toDDL(), partitionedBy),
        "COPY PARTITIONS FROM %s TO t".formatted(source));

    assertThat(STOCK.rows("SELECT to_json(struct(*)) FROM " + DB.path("t")))
        .isNotEmpty()
        .isEqualTo(STOCK.rows("SELECT to_json(struct(*)) FROM " + source));
  }
}
