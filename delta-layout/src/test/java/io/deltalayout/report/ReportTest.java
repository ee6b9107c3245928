package io.deltalayout.report;

import static io.deltalayout.table.ByteSize.GB;
import static io.deltalayout.table.ByteSize.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.deltalayout.advisor.GeneratedLog;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest {
  private static final String HOSTILE = "</title><img src=x onerror=alert(1)>\"'`{{x}}\u001b[31m";

  /** Runs after the report has loaded, and leaves what it sees in the page's title. */
  private static final String PROBE =
      """
      <script>
      const all = query => [...document.querySelectorAll(query)];
      const grey = property => +getComputedStyle(all('.dl')[0])[property].match(/\\d+/)[0];
      document.title = JSON.stringify({
        dark: grey('backgroundColor') < 50 && grey('color') > 200,
        charts: all('svg').filter(svg => svg.querySelector('rect').getBBox().width > 0).length,
        injected: all('img, [onerror], link, iframe').length,
        namesShown: all('h2, p, rect title').filter(e => e.textContent.includes('<img src')).length > 2,
        overflows: document.documentElement.scrollWidth > innerWidth});
      </script>
      """;

  @TempDir Path folder;

  private Report hostile() {
    GeneratedLog log = new GeneratedLog(folder).partitionedBy(HOSTILE, "string");
    log.partitions(30, i -> HOSTILE + i, 20 * MB).partitions(1, i -> HOSTILE, 9 * GB);
    return Report.of(log.advice());
  }

  @Test
  void textFitsATerminalAndSendsItNoEscape() {
    String text = hostile().text();
    assertThat(text).contains("<img", "skewed-partitions").doesNotContain("\u001b");
    assertThat(text.lines()).allMatch(line -> line.length() <= 100);
  }

  @Test
  void htmlIsSelfContained() {
    assertThat(hostile().html()).doesNotContain("<script", "<img", "http:", "https:", "url(");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void chromiumDrawsThePageWithNamesAsText(boolean dark) throws Exception {
    Path page = Files.writeString(folder.resolve("report.html"), hostile().html() + PROBE);
    assertThat(render(page, dark))
        .contains(
            "<title>{\"dark\":"
                + dark
                + ",\"charts\":3,\"injected\":0,\"namesShown\":true,\"overflows\":false}");
  }

  private String render(Path page, boolean dark) throws IOException, InterruptedException {
    Optional<Path> chromium =
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(directory -> Path.of(directory, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(chromium.isPresent(), "Skipped: there is no chromium on the PATH");
    List<String> command =
        new ArrayList<>(
            List.of(
                chromium.get().toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + folder.resolve("profile"),
                "--blink-settings=preferredColorScheme=" + (dark ? 0 : 1),
                "--dump-dom",
                page.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    Path dom = folder.resolve("dom.html");
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(dom.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertThat(browser.waitFor(2, TimeUnit.MINUTES)).isTrue();
      return Files.readString(dom);
    } finally {
      browser.destroyForcibly();
    }
  }
}
