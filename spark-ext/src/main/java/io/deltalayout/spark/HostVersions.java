package io.deltalayout.spark;

import io.deltalayout.LayoutException;
import java.util.List;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.stream.Collectors;
import org.apache.spark.package$;
import scala.util.Properties;

/**
 * Each jar is compiled against one line of Spark, Scala and Delta, whose internals the next
 * changes.
 */
record HostVersions(String spark, String scala, String delta) {
  private static final List<HostVersions> SUPPORTED =
      List.of(
          new HostVersions("3.5", "2.12", "3.3"),
          new HostVersions("4.0", "2.13", "4.4"),
          new HostVersions("4.1", "2.13", "4.4"),
          new HostVersions("4.2", "2.13", "4.4"));

  static void requireMatch() {
    String builtFor =
        ResourceBundle.getBundle("io.deltalayout.spark.build", Locale.ROOT).getString("spark.line");
    new HostVersions(
            package$.MODULE$.SPARK_VERSION(), Properties.versionNumberString(), deltaVersion())
        .requireJarFor(builtFor);
  }

  /** Spark would swallow the error, and start without the extension. */
  private static String deltaVersion() {
    try {
      return io.delta.package$.MODULE$.VERSION();
    } catch (NoClassDefFoundError e) {
      throw new LayoutException("Delta Layout needs Delta Lake's jars beside its own.", e);
    }
  }

  void requireJarFor(String builtFor) {
    HostVersions lines = new HostVersions(line(spark), line(scala), line(delta));
    if (!SUPPORTED.contains(lines)) {
      throw LayoutException.of(
          "Delta Layout does not run on %s. Use %s.",
          inWords(),
          SUPPORTED.stream()
              .map(version -> version.jar() + " on " + version.inWords())
              .collect(Collectors.joining("; or ")));
    }
    if (!lines.spark.equals(builtFor)) {
      throw LayoutException.of(
          "This Delta Layout jar is for Spark %s, and this is Spark %s. Use %s instead.",
          builtFor, spark, lines.jar());
    }
  }

  private static String line(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  private String jar() {
    return "delta-layout-spark-%s_%s".formatted(spark, scala);
  }

  private String inWords() {
    return "Spark %s with Scala %s and Delta %s".formatted(spark, scala, delta);
  }
}
