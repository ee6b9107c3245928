package io.deltalayout.spark.cli;

import java.util.Objects;
import org.apache.spark.SparkException;
import org.apache.spark.sql.AnalysisException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The commands of {@code bin/delta-layout} that need Spark. */
@Command(
    name = "delta-layout",
    mixinStandardHelpOptions = true,
    subcommands = {DemoCommand.class, SqlCommand.class, MaintainCommand.class},
    footer = "  advise    Reports on the layout of tables, without Spark. See advise --help.")
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Main())
            // An argument that starts with @ is SQL or a name, not a file of more arguments.
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  command.getErr().println("Error: " + describe(failure));
                  return 1;
                })
            .execute(arguments));
  }

  /** One paragraph: the cause, without the plan or the executor's stack that Spark appends. */
  static String describe(Throwable failure) {
    Throwable cause = failure;
    while (cause instanceof SparkException && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String message =
        cause instanceof AnalysisException analysis
            ? analysis.getSimpleMessage()
            : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return message.strip().split("\\R(\\s*\\R|== )", 2)[0].replaceAll("\\s*\\R\\s*", " ");
  }
}
