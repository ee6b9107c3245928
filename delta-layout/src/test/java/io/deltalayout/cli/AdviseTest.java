package io.deltalayout.cli;

import static io.deltalayout.table.ByteSize.GB;
import static io.deltalayout.table.ByteSize.MB;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltalayout.advisor.GeneratedLog;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviseTest {
  @TempDir Path folder;

  private Path healthy() {
    return new GeneratedLog(folder).days(0, 10, 1, GB).write();
  }

  private Path overPartitioned() {
    return new GeneratedLog(folder).byDay().days(0, 100, 1, 50 * MB).write();
  }

  private static void assertRefused(Run run, String... words) {
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err().lines()).singleElement().asString().contains(words);
  }

  @Test
  void exitsWithOneOnlyAtTheSeverityAskedFor() {
    assertThat(Run.advise(overPartitioned()).status()).isZero();
    assertThat(Run.advise(overPartitioned(), "--fail-on", "critical").status()).isZero();
    assertThat(Run.advise(overPartitioned(), "--fail-on", "WARNING").status()).isOne();
    Run healthy = Run.advise(healthy(), "--fail-on", "warning");
    assertThat(healthy.status()).isZero();
    assertThat(healthy.out()).contains("This table is healthy");
  }

  @Test
  void flagsMoveThresholds() {
    Run run =
        Run.advise(
            overPartitioned(),
            "--min-table-size",
            "1gb",
            "--min-partition-size",
            "50mb",
            "--fail-on",
            "warning");
    assertThat(run.status()).isZero();
  }

  @Test
  void whatIsNoTableGetsOneLine() throws IOException {
    assertRefused(Run.advise(folder.resolve("missing")), "missing", "does not exist");
    Files.writeString(folder.resolve("part-0.parquet"), "PAR1");
    assertRefused(Run.advise(folder), "not a Delta table", "CONVERT TO DELTA");
    Files.createDirectory(folder.resolve("_delta_log"));
    assertRefused(Run.advise(folder), "holds no commit");
    assertRefused(Run.advise("nowhere://bucket/t"), "nowhere");
  }

  @Test
  void aLogThatIsCutOffGetsOneLine() throws IOException {
    GeneratedLog log =
        new GeneratedLog(folder)
            .days(0, 10, 1, GB)
            .then("WRITE", "mode", "Append")
            .then("WRITE", "mode", "Append");
    Path table = log.write();
    String whole = Files.readString(log.commit(0));
    Files.writeString(log.commit(0), whole.substring(0, whole.length() - 40));
    assertRefused(Run.advise(table), table.toString(), "cut off");
    Files.writeString(log.commit(0), whole);
    Files.delete(log.commit(1));
    assertRefused(Run.advise(table), "not contiguous");
    Files.delete(log.commit(0));
    assertRefused(Run.advise(table), "Cannot read the log");
  }

  @Test
  void aWrongCallGetsOneLine() {
    assertRefused(Run.advise(), "PATH");
    assertRefused(Run.advise(healthy(), "--format", "pdf"), "--format");
    assertRefused(Run.advise(healthy(), "--profile", "x"), "bigquery");
    assertRefused(Run.advise(healthy(), "--skew-share", "2"), "skew-share", "from 0 to 1");
    assertRefused(Run.advise(healthy(), "--queries", "absent.sql"), "absent.sql");
    assertRefused(Run.advise(healthy(), "--event-log", "absent"), "absent");
    assertRefused(
        Run.advise(healthy(), "--output", folder.resolve("no/such/file")), "Cannot write");
  }

  @Test
  void aFolderIsRankedAndOutlivesAnUnreadableTable() throws IOException {
    Path healthy = healthy();
    Path bad = overPartitioned();
    Files.createDirectories(folder.resolve("broken/_delta_log"));
    Path report = folder.resolve("report.json");
    Run run = Run.advise(folder, "--format", "json", "--output", report);

    assertRefused(run, "broken");
    assertThat(run.out()).isEmpty();
    JsonNode json = new Run(0, Files.readString(report), "").json();
    assertThat(json.get("tables").findValuesAsText("path"))
        .containsExactly("file:" + bad, "file:" + healthy);
    assertThat(json.at("/errors/0/path").asText()).endsWith("broken");
    assertThat(json.at("/tables/0/partitionCount").asInt()).isEqualTo(100);
    assertThat(json.at("/tables/0/findings/0/evidence/totalBytes").asLong()).isEqualTo(5000 * MB);
    assertThat(json.at("/tables/0/findings/0/fix").asText())
        .isEqualTo("ALTER TABLE delta.`file:" + bad + "` NOT PARTITIONED");
  }

  @Test
  void aHugeFileIsNotRead() throws IOException {
    Path huge = folder.resolve("huge");
    try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
      sparse.setLength(3 * GB);
    }

    assertRefused(Run.advise(healthy(), "--queries", huge), "3.0 GB", "the limit is 16");
    assertThat(Run.advise(healthy(), "--event-log", huge).out().replaceAll("\\s+", " "))
        .contains("huge: not a Spark event log");
  }

  @Test
  void showsWhatItCouldNotParse() throws IOException {
    Path queries =
        Files.writeString(
            folder.resolve("q.sql"),
            "SELECT * FROM prod.events WHERE user_id = 4 AND f(x);\nVACUUM t");
    assertThat(Run.advise(healthy(), "--queries", queries).out().replaceAll("\\s+", " "))
        .contains(
            "ZORDER BY (`user_id`)",
            "1 statement of the workload could not be parsed: line 2: VACUUM t",
            "skipping no file: f(x)");
  }

  @Test
  void aLongReadShowsABarAndWipesIt() {
    StringWriter terminal = new StringWriter();
    try (ProgressBar bar = new ProgressBar(new PrintWriter(terminal), () -> Optional.of(40_000L))) {
      IntStream.range(0, 19_999).forEach(file -> bar.run());
      assertThat(terminal.toString()).isEmpty();
      bar.run();
    }
    assertThat(terminal.toString())
        .contains("[" + "#".repeat(20) + " ".repeat(20) + "] 20,000 files")
        .endsWith(" \r");
  }
}
