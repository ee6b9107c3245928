package io.deltalayout.spark.testing;

import java.nio.file.Path;
import java.util.stream.Stream;

/** Another process with the tests' class path, and the options that Spark needs. */
public final class Jvm {
  private Jvm() {}

  public static ProcessBuilder running(Class<?> main, Object... arguments) {
    ProcessBuilder java =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + Path.of(System.getProperty("project.root"), "bin", "spark.jvmopts"),
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    Stream.of(arguments).map(String::valueOf).forEach(java.command()::add);
    return java;
  }
}
