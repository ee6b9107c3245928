package io.deltalayout.spark.internal.catalyst;

import io.deltalayout.LayoutException;
import io.deltalayout.table.ByteSize;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Reads a session's settings, and the options of a read or a write. */
public final class Settings {
  private Settings() {}

  /** Empty for a setting that is at its default because nobody set it. */
  public static Optional<String> explicit(SparkSession spark, String key) {
    SQLConf conf = spark.sessionState().conf();
    return conf.contains(key) ? Optional.of(conf.getConfString(key)) : Optional.empty();
  }

  public static Optional<Long> size(SparkSession spark, String key) {
    try {
      return explicit(spark, key).map(ByteSize::parse);
    } catch (IllegalArgumentException e) {
      throw new LayoutException(
          "%s is '%s': %s.".formatted(key, spark.conf().get(key), e.getMessage()), e);
    }
  }

  public static @Nullable String option(Map<String, String> options, String key) {
    return ignoringCase(options).get(key);
  }

  /** A copy whose keys match in any letter case. */
  public static <V> Map<String, V> ignoringCase(Map<String, V> options) {
    Map<String, V> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(options);
    return copy;
  }
}
