package io.deltalayout.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.internal.sql.SqlScript;
import io.deltalayout.spark.testing.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the SQL and Java examples of each page, in their order and in one session. */
@Tag("slow")
class DocExamplesTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  private static final Pattern EXAMPLE = Pattern.compile("(?ms)^```(sql|java)$(.*?)^```$");
  private static final String PROGRAM =
      """
      import io.deltalayout.advisor.*;
      import io.deltalayout.spark.*;
      import io.deltalayout.spark.ops.copy.CopyResult;
      import org.apache.spark.sql.*;

      public class Example {
        public static void run(SparkSession spark, Dataset<Row> rows, String path) {%s}
      }
      """;

  private final Session db = Session.layout();
  @TempDir Path folder;

  static Stream<String> pages() throws IOException {
    List<String> pages = new ArrayList<>();
    for (String page :
        Stream.concat(
                Stream.of("README.md"),
                Stream.of(ROOT.resolve("docs").toFile().list()).map(name -> "docs/" + name))
            .toList()) {
      if (page.endsWith(".md") && EXAMPLE.matcher(Files.readString(ROOT.resolve(page))).find()) {
        pages.add(page);
      }
    }
    return pages.stream().sorted();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyExampleRuns(String page) throws Exception {
    Matcher example = EXAMPLE.matcher(Files.readString(ROOT.resolve(page)));
    while (example.find()) {
      if (example.group(1).equals("sql")) {
        SqlScript.split(example.group(2)).forEach(statement -> db.run(statement.sql()));
      } else {
        runJava(example.group(2));
      }
    }
    assertThat(db.rows("SHOW TABLES")).as("the page makes its own tables").isNotEmpty();
  }

  private void runJava(String statements) throws Exception {
    Path source = Files.writeString(folder.resolve("Example.java"), PROGRAM.formatted(statements));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                errors,
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                source.toString());
    assertThat(status).as(errors.toString(UTF_8)).isZero();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      loader
          .loadClass("Example")
          .getMethod("run", SparkSession.class, Dataset.class, String.class)
          .invoke(
              null,
              db.spark(),
              db.sql("SELECT 1 id, 'eu' region"),
              folder.resolve("table").toString());
    }
  }
}
