package io.deltalayout.spark.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.sql.DeltaSparkSessionExtension;
import io.deltalayout.spark.LayoutCatalog;
import io.deltalayout.spark.LayoutExtensions;
import io.deltalayout.spark.testing.Session;
import io.deltalayout.spark.testing.SharedSpark;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** Readers and writers that have only stock Delta, in another time zone. */
class WithoutExtensionTest {
  private final Session db = Session.layout();
  private final Session stock = Session.stock();

  @BeforeEach
  void separateTheZones() {
    db.run("SET TIME ZONE 'America/Los_Angeles'");
    stock.run("SET TIME ZONE 'Asia/Tokyo'");
  }

  @Test
  void anIngestionTimeWriterSuppliesThePartitionOrFails() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (months(_PARTITIONTIME)) AS SELECT 1 id, DATE '2024-03-01' _PARTITIONTIME");
    String path = db.path("t");
    String location = db.location("t");

    stock.assertRefuses("INSERT INTO %s (id) VALUES (2)".formatted(path));
    stock
        .assertRefuses("INSERT INTO %s VALUES (2, NULL)".formatted(path))
        .hasMessageContaining("NOT NULL");
    assertThatThrownBy(
        () -> stock.sql("SELECT 2 id").write().format("delta").mode("append").save(location));
    stock.run("INSERT INTO %s VALUES (3, DATE '2024-03-15')".formatted(path));

    assertThat(stock.rows("SELECT * FROM " + path))
        .containsExactly("1 | 2024-03-01", "3 | 2024-03-15");
    assertThat(db.rows("SELECT * FROM `t$202403` WHERE _PARTITIONTIME = '2024-03-01'"))
        .containsExactly("1", "3");
    assertThat(db.rows("SELECT partition_id, total_rows FROM layout_partitions('t')"))
        .containsExactly("202403 | 2");
  }

  @Test
  void aColumnTimeWriterCannotMisplaceARow() {
    db.run(
        "CREATE TABLE t USING delta PARTITIONED BY (hours(ts)) AS SELECT 1 id, TIMESTAMP '2024-03-01 20:30:00Z' ts");
    String path = db.path("t");

    stock.run(
        "INSERT INTO %s (id, ts) VALUES (2, TIMESTAMP '2024-03-01 20:45:00Z')".formatted(path),
        "UPDATE %s SET ts = TIMESTAMP '2024-03-02 23:00:00Z' WHERE id = 1".formatted(path));
    stock
        .assertRefuses(
            "INSERT INTO %s VALUES (3, TIMESTAMP '2024-03-01 20:45:00Z', DATE '2024-03-02', 5)"
                .formatted(path))
        .hasMessageContaining("Generated Column");

    assertThat(db.rows("SELECT partition_id FROM layout_partitions('t')"))
        .containsExactly("2024030120", "2024030223");
    assertThat(stock.rows("SELECT id FROM %s WHERE date(ts) = '2024-03-02'".formatted(path)))
        .containsExactly("2");
    assertThat(db.rows("SELECT id FROM t WHERE date(ts) = '2024-03-02'")).containsExactly("1");
  }

  @Test
  void aBadPropertyFromElsewhereLeavesTheTableUsable() {
    db.run("CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT 1 id, 1 p");
    stock.run(
        "ALTER TABLE %s SET TBLPROPERTIES ('layout.partitioning' = 'days(x)', 'layout.maxPartitions' = 'few', 'layout.x' = '1')"
            .formatted(db.path("t")));

    db.run("INSERT INTO t VALUES (2, 2)", "ALTER TABLE t UNSET TBLPROPERTIES ('LAYOUT.X')");

    assertThat(db.rows("SELECT * FROM t")).containsExactly("1 | 1", "2 | 2");
    assertThat(db.rows("SHOW TBLPROPERTIES t")).noneMatch(row -> row.startsWith("layout.x"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void listingDeltasExtensionTooIsHarmless(boolean deltaFirst) {
    List<Function1<SparkSessionExtensions, BoxedUnit>> listed =
        List.of(new DeltaSparkSessionExtension(), new LayoutExtensions());
    Session both =
        new Session(
            SharedSpark.start(
                LayoutCatalog.class,
                extensions -> {
                  listed.get(deltaFirst ? 0 : 1).apply(extensions);
                  return listed.get(deltaFirst ? 1 : 0).apply(extensions);
                }));

    both.run(
        "CREATE TABLE t (id INT) USING delta PARTITIONED BY (_PARTITIONDATE)",
        "INSERT INTO t (id, _PARTITIONDATE) VALUES (1, DATE '2024-03-01'), (2, DATE '2024-03-02')",
        "DELETE FROM t WHERE _PARTITIONTIME = '2024-03-01'");

    assertThat(Session.rows(both.spark().read().format("delta").load(both.location("t"))))
        .containsExactly("2");
  }
}
