package io.deltalayout.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltalayout.log.TableFinder;
import io.deltalayout.log.TableLog;
import io.deltalayout.table.FileStats;
import io.deltalayout.table.StatsReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

/** Real tables of Databricks, delta-rs, Kernel and old Spark versions, kept beside the checkout. */
class OtherWritersTest {
  private static final Path TABLES =
      Path.of(System.getProperty("project.root"), "../shared/tables");

  private record Indexed(Path path, String features, long files, long rows, String notes) {}

  private static List<Indexed> index() throws IOException {
    assumeTrue(Files.isDirectory(TABLES), "Skipped: there is no ../shared beside the checkout");
    return Files.readAllLines(TABLES.resolve("INDEX.tsv")).stream()
        .skip(1)
        .map(line -> line.split("\t", -1))
        .map(
            cells ->
                new Indexed(
                    TABLES.resolve(cells[0]),
                    cells[5],
                    Long.parseLong(cells[8]),
                    Long.parseLong(cells[9]),
                    cells[11]))
        .toList();
  }

  @Test
  void countsTheFilesAndRowsOfEveryTable() throws IOException {
    for (Indexed table : index()) {
      Run run = Run.advise(table.path(), "--format", "json");
      assertThat(run.err()).isEmpty();
      JsonNode json = run.json().at("/tables/0");
      assertThat(json.get("totalFiles").asLong()).as("%s", table).isEqualTo(table.files());
      assertThat(json.get("totalRows").asText())
          .as("%s", table)
          .isEqualTo(table.features().contains("no-stats") ? "null" : "" + table.rows());
    }
  }

  @Test
  void readsBoundsFromEveryTableThatHasThem() throws IOException {
    Configuration hadoop = new Configuration();
    for (Indexed table : index()) {
      if (table.features().contains("no-stats") || table.notes().contains("numRecords only")) {
        continue;
      }
      org.apache.hadoop.fs.Path location =
          TableFinder.under(table.path().toString(), hadoop).get(0);
      TableLog log = TableLog.open("t", location, hadoop);
      StatsReader reader = new StatsReader(log.info().dataColumns());
      List<FileStats> files = new ArrayList<>();
      log.forEachFile(ZoneOffset.UTC, file -> files.add(reader.read(file)));
      assertThat(files)
          .as("%s", table)
          .anyMatch(
              file ->
                  file.columns().stream().anyMatch(c -> c.hasBounds() || c.nulls().isPresent()));
      if (table.features().contains("struct-only")) {
        assertThat(files).allMatch(file -> file.columns().get(0).hasBounds());
      }
    }
  }

  @Test
  void aFolderOfThemFitsATerminal() throws IOException {
    int tables = index().size();
    Run run = Run.advise(TABLES);
    assertThat(run.out()).startsWith(tables + " tables");
    assertThat(run.out().lines().filter(line -> !line.contains("delta.`")))
        .allMatch(line -> line.length() <= 100);
    assertThat(Run.advise(TABLES, "--format", "html").out())
        .contains("id=\"table-" + tables + "\"");
  }
}
