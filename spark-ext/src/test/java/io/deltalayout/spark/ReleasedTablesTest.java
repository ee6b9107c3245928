package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.testing.Checks;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.LayoutProperty;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens the tables that each release wrote. Add a folder for a new release, and change no old one.
 */
class ReleasedTablesTest {
  private static final Path FIXTURES =
      Path.of(System.getProperty("project.root"), "spark-ext/src/test/fixtures");

  private final Session db = Session.layout();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.1/ingestion_days  | _PARTITIONDATE = '2024-03-02'          | 48 | 20240301 20240302     | false
          0.1/ingestion_hours | _PARTITIONTIME = '2024-03-02 23:00:00' | 48 | 2024030105 2024030223 | false
          0.1/column_months   | _PARTITIONTIME = '2024-03-01'          | 96 | 202403                | false
          0.1/sliced          | ts >= '2024-03-02'                     | 48 | NULL                  | true
          0.1/generations     | id < 10                                | 10 | NULL                  | true
          """)
  void opensAndOptimizes(
      String fixture, String filter, String count, String partitions, boolean isClustered)
      throws IOException {
    FileUtils.copyDirectory(FIXTURES.resolve(fixture).toFile(), folder.toFile());
    db.run("CREATE TABLE t USING delta LOCATION '%s'".formatted(folder));
    TableRef table = db.table("t");
    Map<String, String> properties = table.describe(table.snapshot()).properties();
    long version = db.version("t");

    assertThat(db.spark().table("t").columns()).containsExactly("id", "ts", "a");
    assertThat(String.join(" ", db.rows("SELECT partition_id FROM layout_partitions('t')")))
        .isEqualTo(partitions);
    assertThat(properties.keySet().stream().filter(key -> key.startsWith("layout.")))
        .isNotEmpty()
        .allMatch(
            key -> LayoutProperty.check("t", key, properties.get(key)).in(properties).isPresent());

    Checks.keepsRows(db, "t", "OPTIMIZE t");

    assertThat(db.version("t") == version).as("its tags are understood").isEqualTo(isClustered);
    assertThat(db.rows("SELECT count(*) FROM t WHERE " + filter)).containsExactly(count);
  }
}
