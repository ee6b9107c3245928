package io.deltalayout.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Whole processes, for timing from start to exit. */
final class Processes {
  private static final Path BIN = Path.of(System.getProperty("project.root"), "bin");

  private Processes() {}

  /** One of the checkout's {@code bin} scripts. */
  static ProcessBuilder ours(String script, String heap, String... arguments) {
    ProcessBuilder process = new ProcessBuilder(BIN.resolve(script).toString());
    process.command().addAll(List.of(arguments));
    process.environment().put("DELTA_LAYOUT_JAVA_OPTS", "-Xmx" + heap);
    return process;
  }

  /** A class of ours whose {@code main} starts a stock session. */
  static ProcessBuilder peer(Class<?> main, String heap, String argument) {
    return new ProcessBuilder(
        "java",
        "@" + BIN.resolve("spark.jvmopts"),
        "-Xmx" + heap,
        "-cp",
        System.getProperty("java.class.path"),
        main.getName(),
        argument);
  }

  static String output(ProcessBuilder command) {
    try {
      Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(command.command().get(0) + " failed");
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
