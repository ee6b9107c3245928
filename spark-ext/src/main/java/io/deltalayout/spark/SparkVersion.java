package io.deltalayout.spark;

import io.deltalayout.LayoutException;
import java.util.List;
import java.util.Locale;
import java.util.ResourceBundle;

/** Each jar is compiled against one line of Spark, whose internals the next line changes. */
final class SparkVersion {
  private static final List<String> SUPPORTED = List.of("4.0", "4.1", "4.2");

  private SparkVersion() {}

  static void requireMatch() {
    requireMatch(
        ResourceBundle.getBundle("io.deltalayout.spark.build", Locale.ROOT).getString("spark.line"),
        org.apache.spark.package$.MODULE$.SPARK_VERSION());
  }

  static void requireMatch(String builtFor, String running) {
    String line = running.replaceFirst("^(\\d+\\.\\d+).*", "$1");
    if (!line.equals(builtFor)) {
      throw new LayoutException(
          "This Delta Layout jar is for Spark %s, and this is Spark %s. %s"
              .formatted(
                  builtFor,
                  running,
                  SUPPORTED.contains(line)
                      ? "Use delta-layout-spark-%s_2.13 instead.".formatted(line)
                      : "There are jars for Spark %s only."
                          .formatted(String.join(", ", SUPPORTED))));
    }
  }
}
