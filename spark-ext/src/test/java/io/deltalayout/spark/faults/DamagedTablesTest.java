package io.deltalayout.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A statement that meets damage names it and commits nothing, even in a session that skips it. */
@Tag("slow")
class DamagedTablesTest {
  private static final String CREATE =
      "CREATE TABLE %s USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.checkpointInterval = 1) AS SELECT id, %s v, 1 p FROM range(0, 40, 1, 2)";
  private static final List<String> DECODING =
      List.of(
          "OPTIMIZE $damaged",
          "OPTIMIZE $damaged ZORDER BY (v)",
          "ALTER TABLE $damaged PARTITIONED BY (v)",
          "COPY PARTITIONS FROM $damaged TO $retyped");
  private static final List<String> MOVING =
      List.of("ALTER TABLE $damaged NOT PARTITIONED", "COPY PARTITIONS FROM $damaged TO $alike");
  private static final List<String> CHANGING =
      List.of(
          "OPTIMIZE $damaged",
          "ALTER TABLE $damaged NOT PARTITIONED",
          "COPY PARTITIONS FROM $alike TO $damaged",
          "UPDATE $damaged SET v = 0");

  private static final Session DB = Session.layout();

  @TempDir static Path templates;

  /** Outlives each test, since the other tasks of a failed job may still be writing. */
  @TempDir static Path copies;

  private Path folder;

  private Path table;

  @BeforeAll
  static void createTables() {
    String damaged = Folders.name(templates.resolve("damaged"));
    DB.run(
        CREATE.formatted(damaged, "id % 3"),
        "INSERT INTO %s VALUES (40, 1, 1)".formatted(damaged),
        "ALTER TABLE %s SET TBLPROPERTIES (delta.checkpointInterval = 9)".formatted(damaged),
        CREATE.formatted(Folders.name(templates.resolve("alike")), "id"),
        CREATE.formatted(Folders.name(templates.resolve("retyped")), "string(id)"),
        "SET spark.sql.files.ignoreCorruptFiles = true",
        "SET spark.sql.files.ignoreMissingFiles = true");
  }

  @BeforeEach
  void copyTables() throws IOException {
    folder = Folders.copy(templates, Files.createTempDirectory(copies, "t"));
    table = folder.resolve("damaged");
    // Delta would take the protocol from here, and not from the commits.
    Files.delete(inLog(2, "crc"));
  }

  enum Damage {
    MISSING,
    CUT_OFF,
    GARBLED_FOOTER,
    GARBLED_PAGE
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedDataFile(Damage damage) throws IOException {
    Path file =
        files().stream()
            .filter(path -> path.toString().matches(".*/damaged/.*/part-00001.*"))
            .findAny()
            .orElseThrow();
    byte[] bytes = Files.readAllBytes(file);
    switch (damage) {
      case MISSING -> Files.delete(file);
      case CUT_OFF -> cutOff(file);
      case GARBLED_FOOTER ->
          Files.write(file, garbled(bytes, bytes.length - 600, bytes.length - 8));
      case GARBLED_PAGE -> Files.write(file, garbled(bytes, 40, 60));
    }

    assertRefused(DECODING, file.getFileName().toString());
    if (damage == Damage.MISSING || damage == Damage.CUT_OFF) {
      assertRefused(MOVING, file.getFileName().toString());
    }
  }

  private static byte[] garbled(byte[] bytes, int from, int to) {
    Arrays.fill(bytes, from, to, (byte) 7);
    return bytes;
  }

  @Test
  void aCommitThatIsCutOff() throws IOException {
    cutOff(inLog(2, "json"));

    assertRefused(CHANGING, "02.json");
    assertRefused(MOVING, "02.json");
  }

  /** Delta reads past it when it first opens the table, and fails on it when it next looks. */
  @Test
  void aCheckpointThatIsCutOff() throws IOException {
    cutOff(inLog(1, "checkpoint.parquet"));
    DB.run(sql("OPTIMIZE $damaged"));

    assertRefused(MOVING, "01.checkpoint.parquet");

    deleteCheckpoint();
    assertHoldsEveryRow("$damaged");
  }

  private void deleteCheckpoint() throws IOException {
    Files.delete(inLog(1, "checkpoint.parquet"));
    Files.delete(table.resolve("_delta_log/_last_checkpoint"));
    DeltaLog.invalidateCache(DB.spark(), new org.apache.hadoop.fs.Path(table.toString()));
  }

  private static void cutOff(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, bytes.length - 50));
  }

  @Test
  void anUnknownWriterFeatureAllowsOnlyReading() throws IOException {
    require("\"minReaderVersion\":1");

    assertRefused(CHANGING, "timeMachine");
    assertThat(DB.rows(sql("SELECT total_rows FROM layout_partitions('$damaged')")))
        .containsExactly("41");
  }

  @Test
  void anUnknownReaderFeatureAllowsNothing() throws IOException {
    require("\"minReaderVersion\":3,\"readerFeatures\":[\"timeMachine\"]");

    assertRefused(DECODING, "timeMachine");
    assertRefused(MOVING, "timeMachine");
    assertRefused(List.of("SELECT * FROM layout_advice('$damaged')"), "timeMachine");
  }

  @Test
  void garbledStatisticsCountAsNone() throws IOException {
    deleteCheckpoint();
    Files.writeString(
        inLog(1, "json"), Files.readString(inLog(1, "json")).replace("\\\"numRecords", "{"));
    assertThat(DB.rows(sql("SELECT total_rows FROM layout_partitions('$damaged')")))
        .containsExactly("NULL");

    DB.run(sql("COPY PARTITIONS FROM $damaged TO $alike"), sql("OPTIMIZE $damaged ZORDER BY (v)"));

    assertHoldsEveryRow("$damaged");
    assertHoldsEveryRow("$alike");
  }

  private void assertHoldsEveryRow(String name) {
    assertThat(DB.rows(sql("SELECT count(*), sum(id) FROM " + name))).containsExactly("41 | 820");
  }

  private void require(String ofReaders) throws IOException {
    Files.writeString(
        inLog(3, "json"),
        "{\"protocol\":{%s,\"minWriterVersion\":7,\"writerFeatures\":[\"timeMachine\"]}}"
            .formatted(ofReaders));
  }

  private void assertRefused(List<String> statements, String cause) throws IOException {
    List<Path> before = commits();
    for (String statement : statements) {
      DB.assertRefuses(sql(statement)).as(statement).hasStackTraceContaining(cause);
      assertThat(commits()).as(statement).isEqualTo(before);
    }
  }

  private String sql(String statement) {
    return statement.replaceAll("\\$(\\w+)", Folders.name(folder.resolve("$1")));
  }

  private Path inLog(int version, String kind) {
    return table.resolve("_delta_log/" + "0".repeat(19) + version + "." + kind);
  }

  private List<Path> commits() throws IOException {
    return files().stream().filter(file -> file.toString().endsWith(".json")).toList();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> walk = Files.walk(folder)) {
      return walk.sorted().toList();
    }
  }
}
