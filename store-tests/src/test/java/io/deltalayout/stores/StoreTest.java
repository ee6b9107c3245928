package io.deltalayout.stores;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.cli.Advise;
import io.deltalayout.spark.LayoutCatalog;
import io.deltalayout.spark.LayoutExtensions;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** What must work on every store. */
abstract class StoreTest {
  private static final AtomicInteger TABLES = new AtomicInteger();

  static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.sql.extensions", LayoutExtensions.class.getName())
          .config("spark.sql.catalog.spark_catalog", LayoutCatalog.class.getName())
          .config("spark.sql.warehouse.dir", "target/warehouse")
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.databricks.delta.snapshotPartitions", "1")
          .config("spark.ui.enabled", "false")
          .getOrCreate();

  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** What a client needs to reach the store. */
  abstract Map<String, String> hadoopSettings();

  /** Where tables go. */
  abstract String root();

  /** How the store copies a file. */
  abstract String method();

  /** A new, empty table. Its folder's name needs escaping. */
  static String table(String root) {
    String name = "delta." + SqlText.identifier(root + "/table " + TABLES.incrementAndGet());
    SPARK.sql(
        "CREATE TABLE %s (id BIGINT, noise STRING, p STRING) USING delta PARTITIONED BY (p)"
            .formatted(name));
    return name;
  }

  /** Adds a file to each of two partitions, of about 33 bytes for each of these ids. */
  static void append(String table, long firstId, long ids) {
    SPARK.sql(
        "INSERT INTO %s SELECT id, md5(string(id)), explode(array('a:b %%+', NULL)) FROM range(%s, %s, 1, 1)"
            .formatted(table, firstId, firstId + ids));
  }

  static List<String> copy(String statement, String source, String target) {
    return SPARK
        .sql("%s FROM %s TO %s".formatted(statement, source, target))
        .select("method")
        .as(Encoders.STRING())
        .collectAsList();
  }

  static Row digest(String table) {
    return SPARK.sql("SELECT count(*), sum(hash(*)) FROM " + table).first();
  }

  static long bytes(String table) {
    return SPARK.sql("DESCRIBE DETAIL " + table).first().getAs("sizeInBytes");
  }

  @Test
  void copiesOptimizesAndAdvises() throws IOException {
    String source = table(root());
    String target = table(root());
    append(source, 0, 1000);
    append(source, 1000, 1000);
    append(target, 5000, 10);

    assertThat(copy("DRY RUN COPY PARTITIONS", source, target)).containsExactly(method(), method());
    assertThat(copy("COPY PARTITIONS", source, target)).containsExactly(method(), method());
    assertThat(digest(target)).isEqualTo(digest(source));

    SPARK.sql("OPTIMIZE " + target);
    assertThat(SPARK.table(target).inputFiles()).hasSize(2);
    SPARK.sql("OPTIMIZE " + target + " ZORDER BY (noise)");
    assertThat(digest(target)).isEqualTo(digest(source));

    assertThat(
            SPARK
                .sql("SELECT rule FROM layout_advice(%s)".formatted(SqlText.string(target)))
                .as(Encoders.STRING())
                .collectAsList())
        .contains("small-table-partitioned");
    assertThat(adviseWithoutSpark(target)).containsPattern("\"totalRows\" ?: ?4000");
  }

  private String adviseWithoutSpark(String table) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA,
                "-cp",
                System.getProperty("java.class.path"),
                Advise.class.getName(),
                "--format=json"));
    hadoopSettings().forEach((key, value) -> command.add("--conf=" + key + "=" + value));
    command.add(table.replaceAll("^delta\\.|`", ""));
    Process advise = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(advise.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }
}
