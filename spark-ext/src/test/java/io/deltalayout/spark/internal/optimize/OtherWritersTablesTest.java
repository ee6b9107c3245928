package io.deltalayout.spark.internal.optimize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assumptions.assumeThatCode;

import io.deltalayout.spark.internal.write.WriteRules;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.spark.testing.SharedData;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.Snapshot;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables from other writers. Takes every sixth unless {@code -Dstride=1} asks for them all. */
class OtherWritersTablesTest {
  private final Session db = Session.layout();

  static Stream<String> tables() {
    List<String> all = SharedData.tables("");
    int stride = Integer.getInteger("stride", 6);
    return IntStream.iterate(0, i -> i < all.size(), i -> i + stride).mapToObj(all::get);
  }

  @ParameterizedTest
  @MethodSource("tables")
  void keepTheirRows(String name, @TempDir Path folder) throws IOException {
    String table = "delta." + SqlText.identifier(SharedData.copyOfTable(name, folder).toString());
    assumeThatCode(() -> Checks.rows(table)).as("stock Delta reads it").doesNotThrowAnyException();
    List<String> before = Checks.rows(table);
    Snapshot snapshot = db.table(table).snapshot();
    TableState info = db.table(table).describe(snapshot);
    String zorder =
        WriteRules.columnsWithStats(snapshot.metadata(), info).stream()
            .filter(column -> column.type() != ColumnKind.OTHER && !info.hasLiquidClustering())
            .findFirst()
            .map(column -> " ZORDER BY (" + column.sqlName() + ")")
            .orElse("");

    for (String statement : List.of("OPTIMIZE " + table, "OPTIMIZE " + table + zorder)) {
      Throwable failure = catchThrowable(() -> db.run(statement));
      if (failure != null) {
        assertThat(catchThrowable(() -> Session.stock().run("OPTIMIZE " + table + zorder)))
            .as("stock Delta's failure, where ours is " + failure)
            .isNotNull();
      }
    }

    assertThat(Checks.rows(table)).isEqualTo(before);
  }
}
