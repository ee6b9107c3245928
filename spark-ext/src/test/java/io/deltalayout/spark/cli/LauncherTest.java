package io.deltalayout.spark.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs bin/delta-layout as a user would, from a folder of its own. */
class LauncherTest {
  @TempDir private Path folder;

  private record Run(int status, String out, String err) {}

  private Run run(String... arguments) throws Exception {
    assumeTrue(
        SqlCommand.class
            .getProtectionDomain()
            .getCodeSource()
            .getLocation()
            .getPath()
            .endsWith(".jar"),
        "Skipped: the launcher needs the packaged jar");
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("project.root") + "/bin/delta-layout"));
    command.addAll(List.of(arguments));
    ProcessBuilder launcher =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile());
    launcher.environment().put("DELTA_LAYOUT_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    return new Run(
        launcher.start().waitFor(),
        Files.readString(folder.resolve("out")),
        Files.readString(folder.resolve("err")));
  }

  @Test
  void tablesOutliveTheProcessAndAFailureIsOneParagraph() throws Exception {
    Files.writeString(
        folder.resolve("create.sql"),
        "\uFEFFCREATE TABLE t (v STRING) USING delta PARTITIONED BY (_PARTITIONDATE);\r\n\r\ninsert into `t$20240301` values ('é;');\r\n");

    assertThat(run("sql", "-f", "create.sql", "--warehouse", "my tables"))
        .isEqualTo(new Run(0, "", ""));
    Run second =
        run(
            "sql",
            "--warehouse",
            "my tables",
            "-e",
            "SELECT v, _PARTITIONDATE FROM t; DROP TABLE t;\nSELECT nothing");

    assertThat(second.out()).contains("|é; |2024-03-01");
    assertThat(second.err())
        .startsWith("Error: In the statement at line 2: ")
        .contains("`nothing`")
        .hasLineCount(1);
    assertThat(second.status()).isEqualTo(1);
    assertThat(folder.resolve("my tables/t")).doesNotExist();
  }

  @Test
  void aMissingFileIsNamed() throws Exception {
    assertThat(run("sql", "-f", "absent.sql"))
        .isEqualTo(new Run(1, "", "Error: Cannot read absent.sql: there is no such file.\n"));
  }
}
