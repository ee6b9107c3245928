package io.deltalayout.spark.cli;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.maintenance.Maintenance;
import io.deltalayout.spark.ops.upkeep.MaintenanceResult;
import io.deltalayout.table.ByteSize;
import java.io.File;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** {@code delta-layout maintain}, and the class to give {@code spark-submit}. */
@Command(
    name = "maintain",
    description = "Expires old partitions of each table and then optimizes it. It never vacuums.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:every table is maintained", "1:some table failed", "2:the call is wrong"})
public final class MaintainCommand implements Callable<Integer> {
  private final Function<EmbeddedSpark, SparkSession> session;

  @CommandLine.Mixin private EmbeddedSpark embedded = new EmbeddedSpark();

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      arity = "1..*",
      paramLabel = "TABLE",
      description = "A table's name, or its path: anything with a slash, or a folder here.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--budget",
      paramLabel = "SIZE",
      converter = Size.class,
      description = "The most to rewrite in each table, such as 50gb. The next run does the rest.")
  private @Nullable Long budgetBytes;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public MaintainCommand() {
    this.session = EmbeddedSpark::start;
  }

  /** Runs on a session that is already there. */
  public MaintainCommand(SparkSession spark) {
    this.session = unused -> spark;
  }

  public static void main(String[] args) {
    int status = new MaintainCommand().parser().execute(args);
    // A cluster manager takes any call of exit for a failure.
    if (status != 0) {
      System.exit(status);
    }
  }

  /** Returns the exit status, with results and errors both sent to {@code output}. */
  public int run(PrintWriter output, String... args) {
    return parser().setOut(output).setErr(output).execute(args);
  }

  private CommandLine parser() {
    return new CommandLine(this).setExpandAtFiles(false);
  }

  @Override
  public Integer call() {
    SparkSession spark = session.apply(embedded);
    int status = 0;
    for (String table : tables) {
      try {
        spec.commandLine().getOut().println(table + ": " + summary(maintain(spark, table)));
      } catch (Exception e) {
        spec.commandLine().getErr().println(table + " failed: " + Main.describe(e));
        status = 1;
      }
    }
    return status;
  }

  private MaintenanceResult maintain(SparkSession spark, String table) {
    return Maintenance.run(
        isPath(table) ? TableRef.at(spark, table) : TableRef.named(spark, table),
        budgetBytes == null ? OptionalLong.empty() : OptionalLong.of(budgetBytes));
  }

  private static boolean isPath(String table) {
    return !table.endsWith("`")
        && (table.contains("/") || new File(table, "_delta_log").isDirectory());
  }

  private static String summary(MaintenanceResult result) {
    return "expired %s partitions, rewrote %s files (%s) as %s"
        .formatted(
            result.expiredPartitions(),
            result.rewrittenFiles(),
            ByteSize.format(result.rewrittenBytes()),
            result.newFiles());
  }

  static final class Size implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        return ByteSize.parse(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }
}
