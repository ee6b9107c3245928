package io.deltalayout.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs that Spark reads without complaint, though Delta's own writer would not write them so. */
class OddLogsTest {
  private static final String START =
      """
      {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
      {"metaData":{"id":"t","format":{"provider":"parquet","options":{}},"schemaString":"{\\"type\\":\\"struct\\",\\"fields\\":[{\\"name\\":\\"id\\",\\"type\\":\\"long\\",\\"nullable\\":true,\\"metadata\\":{}}]}","partitionColumns":[],"configuration":{}}}
      """;

  @TempDir Path table;

  private static String action(String kind, String path) {
    return "{\"%s\":{\"path\":\"%s\",\"partitionValues\":{},\"size\":1,\"modificationTime\":1,\"dataChange\":true}}\n"
        .formatted(kind, path);
  }

  private long liveFiles(String... commits) throws IOException {
    Path log = Files.createDirectories(table.resolve("_delta_log"));
    for (int version = 0; version < commits.length; version++) {
      Files.writeString(
          log.resolve(String.format(Locale.ROOT, "%020d.json", version)), commits[version]);
    }
    Run run = Run.advise(table, "--format", "json");
    assertThat(run.err()).isEmpty();
    return run.json().at("/tables/0/totalFiles").asLong();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n\n", "\r\n", "\r\n \t\r\n"})
  void blankLinesAreSkipped(String lineEnd) throws IOException {
    assertThat(
            liveFiles(
                ("\uFEFF" + START + action("add", "a")).replace("\n", lineEnd),
                lineEnd + action("add", "b") + lineEnd))
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "/data/x, file:/data/x, 0",
    "file:///data/x%20y, /data/x%20y, 0",
    "/data/x, s3a://bucket/data/x, 1"
  })
  void aFileIsRemovedUnderAnySpellingOfItsPath(String added, String removed, long left)
      throws IOException {
    assertThat(liveFiles(START + action("add", added), action("remove", removed))).isEqualTo(left);
  }
}
