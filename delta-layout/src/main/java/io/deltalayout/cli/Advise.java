package io.deltalayout.cli;

import io.deltalayout.LayoutException;
import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Advisor;
import io.deltalayout.advisor.Dialect;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Subject;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Thresholds;
import io.deltalayout.advisor.workload.EventLogs;
import io.deltalayout.advisor.workload.QueryFile;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.log.TableFinder;
import io.deltalayout.log.TableLog;
import io.deltalayout.report.Report;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableState;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code delta-layout advise}: the main class of the runnable jar. */
@Command(
    name = "delta-layout advise",
    description =
        "Says how to lay out Delta tables better. It reads their logs and changes nothing.",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:no finding reaches --fail-on",
      "1:a finding does",
      "2:the call is wrong, or a table cannot be read"
    })
public final class Advise implements Callable<Integer> {
  private static final int FINDINGS = 1;
  private static final int ERROR = 2;
  private static final long MOST_QUERY_BYTES = 16 * ByteSize.MB;

  enum Format {
    TEXT,
    JSON,
    HTML
  }

  @Parameters(arity = "1..*", paramLabel = "PATH", description = "A table, or a folder of tables.")
  private List<String> paths = new ArrayList<>();

  @Option(names = "--format", paramLabel = "FORMAT", description = "text (default), json or html.")
  private Format format = Format.TEXT;

  @Option(names = "--output", paramLabel = "FILE", description = "Write the report here.")
  private Optional<File> output = Optional.empty();

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = "databricks (default), or bigquery: partitions of 10gb.")
  private String profile = "databricks";

  @Option(names = "--queries", paramLabel = "FILE", description = "SQL queries or bare filters.")
  private List<File> queries = new ArrayList<>();

  @Option(
      names = "--event-log",
      paramLabel = "PATH",
      description = "A Spark event log, or a folder of them.")
  private List<String> eventLogs = new ArrayList<>();

  @Option(
      names = "--fail-on",
      paramLabel = "SEVERITY",
      description = "Exit with 1 on a finding of warning or critical.")
  private Optional<Severity> failOn = Optional.empty();

  @Option(
      names = "--dialect",
      paramLabel = "SQL",
      description = "Write fixes for delta_layout (default) or databricks.")
  private Dialect dialect = Dialect.DELTA_LAYOUT;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description = "A Hadoop setting, such as fs.s3a.endpoint.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  @SuppressWarnings("UnusedVariable") // Picocli reads it.
  private boolean help;

  private final Map<Threshold, OptionSpec> thresholdFlags = new EnumMap<>(Threshold.class);
  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean onTerminal;

  private Advise(PrintWriter out, PrintWriter err, boolean onTerminal) {
    this.out = out;
    this.err = err;
    this.onTerminal = onTerminal;
  }

  public static void main(String[] arguments) {
    boolean onTerminal = Boolean.getBoolean("deltalayout.terminal");
    System.exit(run(utf8(System.out), utf8(System.err), onTerminal, arguments));
  }

  private static PrintWriter utf8(PrintStream stream) {
    return new PrintWriter(stream, true, StandardCharsets.UTF_8);
  }

  /** Returns the exit status. */
  static int run(PrintWriter out, PrintWriter err, boolean onTerminal, String... arguments) {
    Advise advise = new Advise(out, err, onTerminal);
    CommandLine line = new CommandLine(advise);
    advise.addThresholdFlags(line.getCommandSpec());
    return line.setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (wrong, unused) -> advise.fail(wrong.getMessage() + ". See --help."))
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> advise.fail(describe(failure, "")))
        .execute(arguments);
  }

  private void addThresholdFlags(CommandSpec command) {
    for (Threshold threshold : Threshold.values()) {
      OptionSpec flag =
          OptionSpec.builder("--" + threshold.key())
              .type(String.class)
              .paramLabel(threshold.kind().name())
              .description(threshold.meaning() + " Default: " + threshold.defaultValue())
              .build();
      thresholdFlags.put(threshold, flag);
      command.addOption(flag);
    }
  }

  private static String describe(Exception failure, String ifUnforeseen) {
    return failure instanceof LayoutException
        ? String.valueOf(failure.getMessage())
        : ifUnforeseen + failure;
  }

  private int fail(String message) {
    err.println(message);
    return ERROR;
  }

  @Override
  public Integer call() {
    Advisor advisor = new Advisor(thresholds(), dialect, Clock.systemUTC());
    Configuration hadoop = new Configuration();
    settings.forEach((key, value) -> hadoop.set(key.replaceFirst("^spark\\.hadoop\\.", ""), value));
    Workload workload = workload(hadoop, advisor.clock().instant());

    List<Report.Failure> failures = new ArrayList<>();
    Set<Path> tables = new LinkedHashSet<>();
    for (String path : paths) {
      attempt(path, failures, () -> tables.addAll(TableFinder.under(path, hadoop)));
    }
    List<Advice> advice = new ArrayList<>();
    for (Path table : tables) {
      Runnable advise =
          () -> {
            Subject subject = read(table, hadoop);
            TableState info = subject.survey().table();
            advice.add(
                advisor.advise(
                    subject, tables.size() == 1 ? workload.ofLone(info) : workload.of(info)));
          };
      attempt(table.toString(), failures, advise);
    }
    write(new Report(advice, failures));
    return !failures.isEmpty() ? ERROR : advice.stream().anyMatch(this::fails) ? FINDINGS : 0;
  }

  private Thresholds thresholds() {
    Thresholds thresholds = Thresholds.ofProfile(profile);
    for (Map.Entry<Threshold, OptionSpec> flag : thresholdFlags.entrySet()) {
      String value = flag.getValue().getValue();
      thresholds = value == null ? thresholds : thresholds.with(flag.getKey(), value);
    }
    return thresholds;
  }

  private Workload workload(Configuration hadoop, Instant now) {
    return Stream.concat(
            queries.stream().map(file -> QueryFile.parse(text(file), now)),
            eventLogs.stream().map(location -> EventLogs.read(location, hadoop, now)))
        .reduce(Workload.NONE, Workload::plus);
  }

  private static String text(File file) {
    if (file.length() > MOST_QUERY_BYTES) {
      throw LayoutException.of(
          "%s holds %s of queries, and the limit is %s. Give a sample of them.",
          file, ByteSize.format(file.length()), ByteSize.format(MOST_QUERY_BYTES));
    }
    try {
      return Files.readString(file.toPath());
    } catch (CharacterCodingException e) {
      throw new LayoutException("Cannot read %s: save it as UTF-8.".formatted(file), e);
    } catch (IOException e) {
      throw new LayoutException("Cannot read the queries in %s: %s".formatted(file, e), e);
    }
  }

  /** One table's failure must not cost the others their advice. */
  private void attempt(String path, List<Report.Failure> failures, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      String message = describe(e, "Cannot advise on %s: ".formatted(path));
      failures.add(new Report.Failure(path, message));
      err.println(message);
    }
  }

  private Subject read(Path table, Configuration hadoop) {
    // A bare path would mean another file system to a Spark whose default is HDFS.
    TableLog log = TableLog.open(table.toString().replaceFirst("^file:", ""), table, hadoop);
    PrintWriter terminal = onTerminal ? err : new PrintWriter(Writer.nullWriter());
    try (ProgressBar progress = new ProgressBar(terminal, log::expectedFiles)) {
      return Subject.read(
          log, SqlText.ofPath(table.toString()), hadoop, ZoneId.systemDefault(), progress);
    }
  }

  private void write(Report report) {
    String text =
        switch (format) {
          case TEXT -> report.text();
          case JSON -> report.json();
          case HTML -> report.html();
        };
    if (output.isEmpty()) {
      out.print(text);
      out.flush();
      return;
    }
    try {
      Files.writeString(output.get().toPath(), text);
    } catch (IOException e) {
      throw new LayoutException("Cannot write the report to %s: %s".formatted(output.get(), e), e);
    }
  }

  private boolean fails(Advice advice) {
    return failOn
        .flatMap(limit -> advice.worst().filter(worst -> worst.compareTo(limit) >= 0))
        .isPresent();
  }
}
