package io.deltalayout.advisor;

import io.deltalayout.LayoutException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** A value for every {@link Threshold}. */
public record Thresholds(Map<Threshold, Double> changed) {
  public static final Thresholds DATABRICKS = new Thresholds(Map.of());
  public static final Thresholds BIGQUERY = DATABRICKS.with(Threshold.MIN_PARTITION_SIZE, "10gb");

  public static Thresholds ofProfile(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "databricks" -> DATABRICKS;
      case "bigquery" -> BIGQUERY;
      default ->
          throw LayoutException.of("There is no profile %s. Choose databricks or bigquery.", name);
    };
  }

  public Thresholds with(Threshold threshold, String value) {
    return with(Map.of(threshold, value));
  }

  public Thresholds with(Map<Threshold, String> texts) {
    Map<Threshold, Double> values = new HashMap<>(changed);
    texts.forEach((threshold, text) -> values.put(threshold, threshold.parse(text)));
    return new Thresholds(Map.copyOf(values));
  }

  /** A size in bytes, or a count. */
  public long whole(Threshold threshold) {
    return (long) share(threshold);
  }

  public double share(Threshold threshold) {
    Double value = changed.get(threshold);
    return value == null ? threshold.parse(threshold.defaultValue()) : value;
  }
}
