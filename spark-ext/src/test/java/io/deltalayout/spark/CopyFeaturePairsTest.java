package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.delta.RowId;
import org.apache.spark.sql.delta.Snapshot;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Overwrites partitions by COPY, by automatic copy and by stock Delta, for seeded pairs of table
 * features. {@code -Drounds=10 -Dseed=7} tries more pairs, and other ones.
 */
@Tag("slow")
class CopyFeaturePairsTest {
  private static final String COLUMNS = "id INT, v STRING, p INT";
  private static final String BY_NAME = "'delta.columnMapping.mode' = 'name'";
  private static final String UPDATE = "UPDATE $t SET v = 'new' WHERE id % 10 = 1";

  private final Session db = Session.layout();
  private final Session stock = Session.stock();

  /** A table of {@link #COLUMNS} in the end, whatever it went through. */
  enum Feature {
    PLAIN(
        COLUMNS,
        Session.IS_SPARK_3
            ? "'delta.appendOnly' = false"
            : "'delta.writePartitionColumnsToParquet' = false"),
    MAPPED_BY_NAME(COLUMNS, BY_NAME),
    MAPPED_BY_ID(COLUMNS, "'delta.columnMapping.mode' = 'id'"),
    REPLACED_COLUMN(
        COLUMNS,
        "'delta.appendOnly' = false",
        "ALTER TABLE $t SET TBLPROPERTIES (" + BY_NAME + ")",
        "ALTER TABLE $t DROP COLUMN v",
        "ALTER TABLE $t ADD COLUMN v STRING AFTER id"),
    WIDENED(
        "id SMALLINT, v STRING, p INT",
        "'delta.enableTypeWidening' = true",
        "ALTER TABLE $t ALTER COLUMN id TYPE INT"),
    DELETION_VECTORS(COLUMNS, "'delta.enableDeletionVectors' = true", UPDATE),
    CONSTRAINED(
        "id INT NOT NULL, v STRING, p INT",
        "'delta.appendOnly' = false",
        "ALTER TABLE $t ADD CONSTRAINT sane CHECK (id >= 0 AND id % 10 < 9)"),
    ROW_TRACKING(COLUMNS, "'delta.enableRowTracking' = true", UPDATE),
    CHANGE_FEED(COLUMNS, "'delta.enableChangeDataFeed' = true", UPDATE),
    ICEBERG(COLUMNS, "'delta.enableIcebergCompatV2' = true"),
    PARTITION_VALUES_IN_FILES(COLUMNS, "'delta.feature.materializePartitionColumns' = 'supported'"),
    NO_STATISTICS(COLUMNS, "'delta.dataSkippingNumIndexedCols' = 0");

    private final String create;
    private final String afterwards;

    Feature(String columns, String properties, String... afterwards) {
      this.create =
          "CREATE TABLE $t (%s) USING delta PARTITIONED BY (p) TBLPROPERTIES (%s)"
              .formatted(columns, properties);
      this.afterwards = String.join(";", afterwards);
    }
  }

  /** Each round deals the features out in pairs. */
  static List<Arguments> pairs() {
    Random random = new Random(Long.getLong("seed", 1));
    List<Arguments> pairs = new ArrayList<>();
    for (int round = 0; round < Integer.getInteger("rounds", 1); round++) {
      List<Feature> features = Arrays.asList(Feature.values());
      Collections.shuffle(features, random);
      for (int i = 0; i < features.size(); i += 2) {
        // About every third target is a copy of the source, so that physical names agree.
        pairs.add(
            Arguments.of(features.get(i), random.nextInt(3) == 0 ? null : features.get(i + 1)));
      }
    }
    return pairs;
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void allThreeGiveTheSameRowsAndChanges(Feature ofSource, Feature ofTarget, @TempDir Path folder)
      throws IOException {
    Path source =
        create(folder.resolve("source"), ofSource, "(11, 'a', 1), (12, 'b', 1), (13, 'c', NULL)");
    Path target = folder.resolve("target");
    if (ofTarget == null) {
      FileUtils.copyDirectory(source.toFile(), target.toFile());
    } else {
      create(target, ofTarget, "(1, 'x', 1), (2, 'y', 1), (3, 'z', 2)");
    }
    stock.run(
        "ALTER TABLE %s SET TBLPROPERTIES ('delta.enableChangeDataFeed' = true)"
            .formatted(name(target)));
    String insert = "INSERT INTO $t REPLACE WHERE p = 1 OR p IS NULL SELECT * FROM " + name(source);

    List<String> expected = outcome(stock, insert, target, folder.resolve("stock"));

    assertThat(outcome(db, insert, target, folder.resolve("automatic"))).isEqualTo(expected);
    assertThat(
            outcome(
                db,
                "COPY PARTITIONS FROM " + name(source) + " TO $t",
                target,
                folder.resolve("copy")))
        .isEqualTo(expected);
  }

  private Path create(Path table, Feature feature, String rows) {
    if (feature == Feature.PARTITION_VALUES_IN_FILES) {
      Session.assumeSpark("4.0", "materializePartitionColumns");
    }
    String script =
        "%s;INSERT INTO $t SELECT /*+ COALESCE(1) */ * FROM VALUES %s;%s"
            .formatted(feature.create, rows, feature.afterwards);
    Arrays.stream(script.split(";", -1))
        .filter(sql -> !sql.isEmpty())
        .forEach(sql -> stock.run(sql.replace("$t", name(table))));
    return table;
  }

  /** The rows and the changes that stock Delta reads after a statement on a copy of the target. */
  private List<String> outcome(Session writer, String statement, Path target, Path copy)
      throws IOException {
    FileUtils.copyDirectory(target.toFile(), copy.toFile());
    writer.run(statement.replace("$t", name(copy)));
    Snapshot after = stock.table(name(copy)).snapshot();
    if (RowId.isEnabled(after.protocol(), after.metadata())) {
      assertThat(stock.rows("SELECT _metadata.row_id FROM " + name(copy))).doesNotHaveDuplicates();
      assertThat(
              stock.rows(
                  "SELECT DISTINCT _metadata.row_commit_version FROM %s WHERE id > 10"
                      .formatted(name(copy))))
          .containsExactly(Long.toString(after.version()));
    }
    return stock.rows(
        "SELECT id, v, p, 'row' FROM %s UNION ALL SELECT id, v, p, _change_type FROM table_changes_by_path(%s, %s)"
            .formatted(name(copy), SqlText.string(copy.toString()), after.version()));
  }

  private static String name(Path table) {
    return "delta." + SqlText.identifier(table.toString());
  }
}
