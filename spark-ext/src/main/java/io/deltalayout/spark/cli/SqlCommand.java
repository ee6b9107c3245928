package io.deltalayout.spark.cli;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.sql.SqlScript;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code delta-layout sql}. */
@Command(
    name = "sql",
    mixinStandardHelpOptions = true,
    description = "Runs SQL statements, separated by semicolons, and prints their results.")
final class SqlCommand implements Callable<Integer> {
  @ArgGroup(multiplicity = "1")
  private Source source = new Source();

  @Option(
      names = "--max-rows",
      paramLabel = "N",
      description = "The most rows to print of each result. Default: ${DEFAULT-VALUE}.")
  private int maxRows = 1000;

  @Mixin private EmbeddedSpark embedded = new EmbeddedSpark();

  private static final class Source {
    @Option(names = "-e", paramLabel = "SQL", description = "The statements.")
    private String text = "";

    @Option(names = "-f", paramLabel = "FILE", description = "A UTF-8 file of statements.")
    private @Nullable Path file;
  }

  @Override
  public Integer call() {
    List<SqlScript.Part> statements =
        SqlScript.split(source.file == null ? source.text : read(source.file));
    SparkSession spark = embedded.start();
    for (SqlScript.Part statement : statements) {
      try {
        Dataset<Row> result = spark.sql(statement.sql());
        if (result.columns().length > 0) {
          result.show(maxRows, false);
        }
      } catch (Exception failure) {
        String where =
            statements.size() == 1
                ? ""
                : "In the statement at line %s: ".formatted(statement.line());
        throw new LayoutException(where + Main.describe(failure), failure);
      }
    }
    return 0;
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      String cause =
          e instanceof CharacterCodingException
              ? "it is not UTF-8 text"
              : e instanceof NoSuchFileException ? "there is no such file" : e.toString();
      throw new LayoutException("Cannot read %s: %s.".formatted(file, cause), e);
    }
  }
}
