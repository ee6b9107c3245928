package io.deltalayout.spark.internal.catalyst;

import io.deltalayout.LayoutException;
import io.deltalayout.table.ByteSize;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** Reads a session's settings. One that is at its default because nobody set it is empty. */
public final class Settings {
  private Settings() {}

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
}
