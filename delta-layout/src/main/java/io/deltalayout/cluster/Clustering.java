package io.deltalayout.cluster;

import io.deltalayout.LayoutException;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableState;
import java.util.Optional;

/** Says whether a table's layout is ours to keep, or stock Delta's. */
public final class Clustering {
  /** The session setting that gives back stock OPTIMIZE and stock DML layout when false. */
  public static final String ENABLED_SETTING = "spark.deltalayout.clustering.enabled";

  private Clustering() {}

  /**
   * Why it is not ours in one session.
   *
   * @param enabledSetting the session's value of {@link #ENABLED_SETTING}
   */
  public static Optional<String> obstacle(TableState table, String enabledSetting) {
    String setting = enabledSetting.strip();
    if (!setting.equalsIgnoreCase("true") && !setting.equalsIgnoreCase("false")) {
      throw LayoutException.of(
          "%s is '%s'. Set it to true or false.", ENABLED_SETTING, enabledSetting);
    }
    if (!Boolean.parseBoolean(setting)) {
      return Optional.of(ENABLED_SETTING + " is false");
    }
    String reason =
        table.hasLiquidClustering()
            ? "the table has liquid clustering"
            : "layout.clustering is false";
    return appliesTo(table) ? Optional.empty() : Optional.of(reason);
  }

  public static boolean appliesTo(TableState table) {
    return !table.hasLiquidClustering() && table.get(LayoutProperty.CLUSTERING).orElse(true);
  }
}
