package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import io.deltalayout.table.SqlText;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users' text stays text, in the paths and the SQL that we build. */
@Tag("slow")
class OddNamesTest {
  private static final String VALUES =
      "array('a b', 'x/y', '50%', 'it\\'s', '=', 'é🙂', '`', '*', 'a:b', '..', '%2F', NULL)";

  private final Session db = Session.layout();
  private final Session stock = Session.stock();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      a b%20c#é'`$1;--%s | p%d'é | v.w`%s | none
      +&@x,y=$20240101   | p (q) r | v, (w) | name
      """)
  void everyOperationKeepsTheRows(String name, String partition, String value, String mapping) {
    String source = "delta." + SqlText.identifier(folder.resolve("s" + name).toString());
    String target = "delta." + SqlText.identifier(folder.resolve("t" + name).toString());
    String p = SqlText.identifier(partition);
    String v = SqlText.identifier(value);
    String create =
        "CREATE TABLE %s (id BIGINT, %s BIGINT, %s STRING) USING delta PARTITIONED BY (%3$s) TBLPROPERTIES (delta.columnMapping.mode = '%s')";
    String rows = "SELECT id, id %% 5, %s[int(id %% 12)] FROM range(0, 48, 1, 2)".formatted(VALUES);
    db.run(
        create.formatted(source, v, p, mapping),
        create.formatted(target, v, p, mapping),
        "INSERT INTO %s %s".formatted(source, rows));

    for (String statement :
        List.of(
            "COPY PARTITIONS FROM %s TO %s".formatted(source, target),
            "OPTIMIZE %s ZORDER BY (%s)".formatted(target, v),
            "UPDATE %s SET %s = id %% 5, %s = %3$s WHERE id < 12".formatted(target, v, p),
            "MERGE INTO %s t USING %s s ON t.id = s.id WHEN MATCHED THEN UPDATE SET %s = s.%3$s"
                .formatted(target, source, v),
            "INSERT OVERWRITE %s SELECT * FROM %s".formatted(target, source),
            "ALTER TABLE %s PARTITIONED BY (%s, %s) FORCE".formatted(target, p, v))) {
      db.run(statement);
      assertThat(stock.rows("SELECT * FROM " + target)).as(statement).isEqualTo(stock.rows(rows));
    }

    String asText = SqlText.string(target);
    assertThat(db.rows("SELECT sum(total_rows) FROM layout_partitions(%s)".formatted(asText)))
        .containsExactly("48");
    assertThat(db.rows("SELECT DISTINCT state FROM layout_storage_sets(%s)".formatted(asText)))
        .containsExactly("COMMITTED", "GARBAGE");
    assertThat(
            db.rows(
                "SELECT count(*) FROM layout_clustering(%s, %s)"
                    .formatted(SqlText.string(source), SqlText.string(v))))
        .containsExactly("1");
    assertThat(db.rows("SELECT rule FROM layout_advice(%s)".formatted(asText)))
        .contains("small-table-partitioned");
  }
}
